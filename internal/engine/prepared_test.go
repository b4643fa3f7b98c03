package engine_test

import (
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doorbuster/doorbuster/internal/localstack/stacktest"
	"github.com/doorbuster/doorbuster/internal/sale"
)

// closedRows are of buyers who have come and gone, so they change no count.
const closedRows = `
WITH gone AS (
    SELECT gen_random_uuid() AS id, $1::uuid AS sale_id, 'gone-' || n AS buyer_id FROM generate_series(1, $2::integer) n
), orders AS (
    INSERT INTO orders (id, sale_id, item_no, buyer_id, quantity, unit_price, currency, status, created_at)
    SELECT id, sale_id, 0, buyer_id, 1, 100, 'USD', 'CANCELLED', now() FROM gone
), payments AS (
    INSERT INTO payments (id, order_id, provider, reference, amount, currency, status, received_at)
    SELECT id, id, 'shop', buyer_id, 100, 'USD', 'REFUND_DUE', now() FROM gone
), buyers AS (
    INSERT INTO buyers (sale_id, buyer_id, units, unit_limit) SELECT sale_id, buyer_id, 0, 1 FROM gone
)
INSERT INTO list_entries (sale_id, buyer_id, turn, id, item_no, quantity, ticket, status, in_draw, place, created_at)
SELECT sale_id, buyer_id, 1, id, 0, 1, buyer_id, 'WITHDRAWN', false, 1, now() FROM gone`

// A sale outgrows its tables' statistics in seconds, and a connection keeps the plans that it made before.
func TestPlansMadeForSmallTablesReadLittleOfLargeOnes(t *testing.T) {
	t.Parallel()
	const growth, roundsUntilPlansAreKept = 10_000, 7
	// With one connection, every statement meets its old plan, and the statistics can be flushed.
	f := newFixtureOn(t, stacktest.Redis(t), 1)
	ctx, e, from := t.Context(), f.engine, netip.MustParseAddr("192.0.2.1")
	must := func(_ any, err error) {
		t.Helper()
		require.NoError(t, err)
	}
	created, err := e.Editor.CreateSale(ctx, admin, sale.DraftInput{
		Name: "Plans", StartsAt: time.Now().Add(-time.Hour), EndsAt: time.Now().Add(time.Hour), LimitPerBuyer: 1, PaymentWindowSeconds: 3600,
		Fairness: sale.Fairness{WaitingListLimit: 10}, Items: []sale.ItemInput{{SKU: skus[0], Price: moneyInput(amount{100, "USD"}), Stock: 1}},
	})
	require.NoError(t, err)
	saleID := created.ID.String()
	must(e.Editor.ChangeState(ctx, admin, saleID, (*sale.Terms).Publish))

	// One buyer wins the unit, two wait for it, one of those gives up, and the other is served.
	round := func(number int) {
		buyer := func(name string) *sale.Viewer {
			return &sale.Viewer{ID: fmt.Sprint(name, number), Role: sale.RoleBuyer}
		}
		order, err := e.Placer.Place(ctx, buyer("ann"), from, sale.OrderInput{SaleID: saleID, SKU: skus[0], Quantity: 1, IdempotencyKey: "key"})
		require.NoError(t, err)
		require.NoError(t, e.Settler.SettleQueued(ctx, created.ID, time.Time{}))
		for _, name := range []string{"bo", "cy"} {
			must(e.Joiner.Join(ctx, buyer(name), from, sale.EntryInput{SaleID: saleID, SKU: skus[0], Quantity: 1}))
		}
		must(e.Entries.Find(ctx, admin, saleID, buyer("cy").ID))
		must(e.Joiner.Withdraw(ctx, buyer("bo"), saleID))
		must(e.Updater.Cancel(ctx, buyer("ann"), order.ID.String()))
		served, err := e.Entries.Find(ctx, admin, saleID, buyer("cy").ID)
		require.NoError(t, err)
		must(e.Updater.Cancel(ctx, buyer("cy"), served.OrderID.String()))
	}
	rowsRead := func() (rows int) {
		must(f.store.SQL.ExecContext(ctx, "SELECT pg_stat_force_next_flush()"))
		must(f.postgres.Exec(ctx, "SELECT pg_stat_force_next_flush()"))
		require.NoError(t, f.postgres.QueryRow(ctx, `SELECT (SELECT sum(seq_tup_read) FROM pg_stat_user_tables)
			+ (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes)`).Scan(&rows))
		return rows
	}

	round(0)
	for _, table := range []string{"orders", "payments", "buyers", "list_entries"} {
		must(f.postgres.Exec(ctx, "ALTER TABLE "+table+" SET (autovacuum_enabled = off)"))
	}
	must(f.postgres.Exec(ctx, "VACUUM ANALYZE"))
	for number := range roundsUntilPlansAreKept {
		round(1 + number)
	}
	must(f.postgres.Exec(ctx, closedRows, saleID, growth))

	before := rowsRead()
	round(1 + roundsUntilPlansAreKept)
	read := rowsRead() - before
	assert.Positive(t, read)
	assert.Less(t, read, growth/2)
}
