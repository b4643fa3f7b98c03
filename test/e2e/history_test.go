package e2e

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doorbuster/doorbuster/internal/localstack/stacktest"
	"github.com/doorbuster/doorbuster/test/e2e/harness"
)

// withHistory seeds the shop, and gives the setting that has a process reach Postgres through the meter.
func (s *shop) withHistory(history harness.History) (*harness.Meter, harness.Env) {
	s.t.Helper()
	require.NoError(s.t, history.Seed(s.t.Context(), s.postgres()))
	meter, err := harness.StartMeter(s.t.Context(), s.env["DATABASE_URL"])
	require.NoError(s.t, err)
	return meter, harness.Env{"DATABASE_URL": meter.URL}
}

func scriptCalls(t *testing.T, client *redis.Client) (calls int) {
	t.Helper()
	stats, err := client.Info(t.Context(), "commandstats").Result()
	require.NoError(t, err)
	for _, match := range regexp.MustCompile(`cmdstat_eval(?:sha)?:calls=(\d+)`).FindAllStringSubmatch(stats, -1) {
		count, _ := strconv.Atoi(match[1])
		calls += count
	}
	return calls
}

func TestIdleWorkerCostsLittleHoweverManySalesThereAre(t *testing.T) {
	t.Parallel()
	history := harness.History{Ended: 200, Open: 150, Scheduled: 150, Products: 100, Orders: 200}
	world := newOutside(t)
	shop := newShop(t, withOps, world.warehouse.env, harness.Env{
		"REDIS_URL": stacktest.OwnRedis(t).URL(), "DOORBUSTER_STRIPE_SECRET_KEY": stripeKey, "DOORBUSTER_STRIPE_WEBHOOK_SECRET": stripeWebhookSecret,
		"DOORBUSTER_STRIPE_RETURN_URL": "https://shop.example/back", "DOORBUSTER_STRIPE_API_URL": world.stripe.URL,
	})
	meter, metered := shop.withHistory(history)
	api, gates := shop.serve(metered), shop.redis()
	loadedGates := func() int { return len(gates.Keys(t.Context(), "*:state").Val()) }
	await(t, history.Open+history.Scheduled, loadedGates)

	// The first seconds also load the gates, and offer each list its free units once.
	var idlePerSecond float64
	await(t, true, func() bool {
		started, calls := time.Now(), scriptCalls(t, gates)
		used := meter.During(func() { time.Sleep(3 * time.Second) })
		seconds := time.Since(started).Seconds()
		statements, scripts := float64(used.Statements)/seconds, float64(scriptCalls(t, gates)-calls)/seconds
		t.Logf("each second: %.0f statements, %.0f Redis scripts", statements, scripts)
		idlePerSecond = statements
		return statements < 30 && scripts < float64(history.Open+history.Scheduled/2)
	})
	// The worker's loops go on during a scrape, which takes seconds on a busy machine.
	started := time.Now()
	used := meter.During(func() { api.scrape() })
	assert.Less(t, float64(used.Statements)-idlePerSecond*time.Since(started).Seconds(), 100.0, "a scrape runs no statement for each sale")

	t.Log("every gate comes back after a flush, and a waiter is still served")
	require.NoError(t, gates.FlushAll(t.Context()).Err())
	await(t, history.Open+history.Scheduled, loadedGates)
	open := harness.Sale{ID: history.SaleID(history.Ended + 1)}
	// No change offers these units to the list, so only the scheduler can.
	shop.corrupt(`WITH line AS (
			INSERT INTO stock_flows (sale_id, sequence, token, item_no, kind, quantity, change, created_at) VALUES ($1, 4, 2, 0, 'STOCK_SET', 1, 1, now())
		), item AS (UPDATE sale_items SET total = total + 1 WHERE sale_id = $1 AND item_no = 0)
		UPDATE sales SET head_sequence = 4, head_token = 2 WHERE id = $1`, open.ID)
	api.buyer("waiter").awaitEntry(open, "SERVED")
	api.admin().assertBalanced(open)
}

func TestChangeToOneSaleOrProductHasAProcessReadThatAlone(t *testing.T) {
	t.Parallel()
	history := harness.History{Ended: 1000, Open: 2, Products: 3000, Orders: 1}
	shop := newShop(t, apiOnly)
	meter, metered := shop.withHistory(history)
	admin, other := shop.serve().admin(), shop.serve(metered).admin()
	type listed struct {
		ID, Name, Status string
		Items            []struct{ Product struct{ Name string } }
	}
	const query = `query($first: Int, $after: String) { sales(first: $first, after: $after) {
		nodes { id name status items { product { name } } } pageInfo { hasNextPage endCursor } } }`
	var sales []listed
	listAll := func() { sales = list[listed](other, query, nil, 100) }
	assert.Less(t, meter.During(listAll).Statements, 200, "a page of sales is read together")
	require.Len(t, sales, history.Ended+history.Open)

	costOf := func(change func()) int {
		return meter.During(func() {
			change()
			listAll()
		}).Rows
	}
	const few = 100
	assert.Less(t, costOf(func() { admin.do(harness.SalePause, vars{"id": sales[0].ID}) }), few)
	assert.Equal(t, "PAUSED", sales[0].Status)

	assert.Less(t, costOf(func() { admin.setProduct("SKU-000003", usd("1")) }), few)
	assert.NotEqual(t, "Runner 3", sales[len(sales)-1].Items[0].Product.Name, "the oldest sale offers that product")

	var draft harness.Sale
	assert.Less(t, costOf(func() { draft = admin.draft(offer{units: 1}) }), few)
	assert.Equal(t, draft.ID, sales[0].ID)
	assert.Less(t, costOf(func() {
		admin.do(`mutation($id: ID!) { saleDelete(id: $id) { userErrors { code } } }`, vars{"id": draft.ID})
	}), few)
	assert.Len(t, sales, history.Ended+history.Open)

	t.Log("an older release only replaces the token, and a change that follows must not hide that")
	shop.corrupt(`WITH catalog AS (UPDATE installation SET catalog_token = DEFAULT) UPDATE sales SET name = 'Renamed' WHERE id = $1`, history.SaleID(1))
	token := shop.column("SELECT catalog_token::text FROM installation")
	costOf(func() { admin.do(harness.SaleResume, vars{"id": sales[0].ID}) })
	assert.Equal(t, "Renamed", sales[len(sales)-1].Name)
	assert.NotEqual(t, token, shop.column("SELECT catalog_token::text FROM installation"), "an older release reads only the token")
}

func TestProductsAreFoundBySearchAndBySKU(t *testing.T) {
	t.Parallel()
	shop := newShop(t, apiOnly)
	shop.withHistory(harness.History{Ended: 1, Products: 300, Orders: 1})
	admin := shop.serve().admin()
	admin.setProduct(`50%_o'ff\`, usd("1"))
	const query = `query($first: Int, $after: String, $search: String, $sku: String) {
		products(first: $first, after: $after, search: $search, sku: $sku) { nodes { sku } pageInfo { hasNextPage endCursor } } }`

	for _, each := range []struct {
		asked vars
		want  []string
	}{
		{vars{"search": " 99  rUNNER "}, []string{"SKU-000099", "SKU-000199", "SKU-000299"}},
		{vars{"search": "sku-000300"}, []string{"SKU-000300"}},
		{vars{"search": "%"}, []string{`50%_o'ff\`}},
		{vars{"search": `_O'FF\`}, []string{`50%_o'ff\`}},
		{vars{"search": "a\x00"}, nil},
		{vars{"search": strings.Repeat("r ", 1000)}, nil},
		{vars{"sku": "\u200BSKU-000007 "}, []string{"SKU-000007"}},
		{vars{"sku": "sku-000007"}, nil},
		{vars{"sku": ""}, nil},
	} {
		var found []string
		for _, product := range list[struct{ SKU string }](admin, query, each.asked, 2) {
			found = append(found, product.SKU)
		}
		assert.Equal(t, each.want, found, "%q", each.asked)
	}
}

func TestAuditShowsResultsAndProgressWhileItWaits(t *testing.T) {
	t.Parallel()
	history := harness.History{Ended: 1, Scheduled: 1, Products: 2, Orders: 1}
	shop := newShop(t)
	shop.withHistory(history)
	// The audit reads the newer sale first, and the older one's buyers through this view, which waits.
	blocker := shop.postgres()
	for _, statement := range []string{
		"SELECT pg_advisory_lock(1)",
		"ALTER TABLE buyers RENAME TO stored_buyers",
		fmt.Sprintf("INSERT INTO stored_buyers VALUES ('%s', 'ann', 0, 1)", history.SaleID(1)),
		`CREATE FUNCTION wait() RETURNS integer LANGUAGE sql STABLE AS 'SELECT 0 FROM pg_advisory_xact_lock(1)'`,
		"CREATE VIEW buyers AS SELECT sale_id, buyer_id, units + wait() AS units FROM stored_buyers",
	} {
		_, err := blocker.Exec(t.Context(), statement, pgx.QueryExecModeSimpleProtocol)
		require.NoError(t, err)
	}

	audit, err := shop.binary.Start(shop.env, "audit", "--repair")
	require.NoError(t, err)
	supervise(t, audit)
	_, err = audit.AwaitLine(patiently(t), &audit.Stdout, history.SaleID(2)+"  balanced")
	require.NoError(t, err)
	_, err = audit.AwaitLine(patiently(t), &audit.Stderr, "Auditing sale 2 of 2 ("+history.SaleID(1)+"); 0 not balanced so far.")
	require.NoError(t, err)
}
