package e2e

import (
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doorbuster/doorbuster/internal/localstack/stacktest"
	"github.com/doorbuster/doorbuster/test/e2e/harness"
)

var withOps = harness.Env{"DOORBUSTER_OPS_LISTEN": "127.0.0.1:0"}

// askOps sends a request to the replica's listener for operators.
func (r *replica) askOps(method, path string, header http.Header, sent string) (status int, body string) {
	r.t.Helper()
	log := r.log()
	at := slices.IndexFunc(log, func(entry harness.LogEntry) bool { return entry.Message == "listening for operators" })
	require.GreaterOrEqual(r.t, at, 0)
	request, err := http.NewRequestWithContext(patiently(r.t), method, "http://"+log[at].Address+path, strings.NewReader(sent))
	require.NoError(r.t, err)
	maps.Copy(request.Header, header)
	response, err := http.DefaultClient.Do(request)
	require.NoError(r.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(r.t, err)
	return response.StatusCode, string(text)
}

// scrape gives Doorbuster's series, each by its name and labels less the prefix and the quotes.
func (r *replica) scrape() map[string]float64 {
	r.t.Helper()
	status, body := r.askOps(http.MethodGet, "/metrics", nil, "")
	require.Equal(r.t, http.StatusOK, status)
	values := map[string]float64{}
	for _, line := range regexp.MustCompile(`(?m)^doorbuster_(.*) (\S+)$`).FindAllStringSubmatch(body, -1) {
		value, err := strconv.ParseFloat(line[2], 64)
		require.NoError(r.t, err)
		values[strings.ReplaceAll(line[1], `"`, "")] = value
	}
	return values
}

func (r *replica) awaitMetrics(want map[string]float64) map[string]float64 {
	r.t.Helper()
	var all map[string]float64
	await(r.t, want, func() map[string]float64 {
		all = r.scrape()
		named := maps.Clone(all)
		maps.DeleteFunc(named, func(series string, _ float64) bool { _, wanted := want[series]; return !wanted })
		return named
	})
	return all
}

func TestMetricsFollowASaleAndItsTroubles(t *testing.T) {
	t.Parallel()
	shop := newShop(t, withOps)
	api := shop.serve(apiOnly)
	admin, ann := api.admin(), api.buyer("ann")
	sale, draft := admin.publish(offer{units: 3}), admin.draft(offer{units: 1})
	input := offer{units: 1}.input()
	input["rehearsal"] = true
	rehearsal := admin.do(harness.SalePublish, vars{"id": admin.do(harness.SaleCreate, vars{"input": input}).Sale.ID}).Sale
	ofSale := func(metric string) string { return fmt.Sprintf("%s{rehearsal=false,sale_id=%s}", metric, sale.ID) }
	units := func(state string) string {
		return fmt.Sprintf("stock_units{item=0,rehearsal=false,sale_id=%s,state=%s}", sale.ID, state)
	}

	watchSale(t, overSocket.start(api.anonymous(), harness.SaleChanged, vars{"id": sale.ID}))
	repeated := attempt(sale, 1)
	order := ann.place(repeated).Order
	ann.place(repeated)
	ann.place(attempt(harness.Sale{ID: unknownID}, 1))
	ann.buy(rehearsal, 1)
	rush(t, sale, 0, 6, api)
	waiting := api.awaitMetrics(map[string]float64{
		"attempts_total{outcome=won,rehearsal=false}":                    3,
		"attempts_total{outcome=won,rehearsal=true}":                     1,
		"attempts_total{outcome=replayed,rehearsal=false}":               1,
		"attempts_total{outcome=sold_out,rehearsal=false}":               4,
		"attempts_total{outcome=not_found,rehearsal=false}":              1,
		"attempt_duration_seconds_count{rehearsal=false,result=refusal}": 5,
		"queued_orders{rehearsal=false}":                                 3,
		"queued_orders{rehearsal=true}":                                  1,

		units("available"): 0, units("held"): 3, ofSale("gate_drift_units"): 0, ofSale("gate_lag_entries"): 0,
		"sockets": 1, "role{role=api}": 1, "role{role=worker}": 0, "store_up{store=postgres}": 1, "store_up{store=redis}": 1,
	})
	for _, series := range []string{
		"queued_orders_oldest_age_seconds{rehearsal=false}", "queue_jobs{queue=default,state=available}",
		"queue_oldest_age_seconds{queue=default}", "pool_connections{pool=redis,state=idle}",
	} {
		assert.Positive(t, waiting[series], series)
	}
	assert.NotRegexp(t, draft.ID+"|"+unknownID+"|"+sku+"|=ann", fmt.Sprint(waiting))
	assertRulesAndDocsNameWhatIsServed(t, waiting)

	shop.inflateGate(sale, 2)
	api.awaitMetrics(map[string]float64{ofSale("gate_drift_units"): 2})

	worker := shop.serve(workerOnly)
	worker.awaitMetrics(map[string]float64{
		"ledger_entries_total{kind=order,rehearsal=false}":     3,
		"order_queued_duration_seconds_count{rehearsal=false}": 3,
		"gate_loads_total{reason=drifted,rehearsal=false}":     1,
		"queued_orders{rehearsal=false}":                       0,
		ofSale("gate_drift_units"):                             0,
	})
	worker.terminate()
	api.service().pay(order)
	api.service().pay(order)
	_, err := shop.postgres().Exec(t.Context(), `UPDATE orders SET expires_at = now() - interval '1 hour'`)
	require.NoError(t, err)
	late := api.awaitMetrics(map[string]float64{units("paid"): 1, "refunds_due{rehearsal=false}": 1, "refunds_due{rehearsal=true}": 0})
	assert.GreaterOrEqual(t, late["holds_overdue_seconds{rehearsal=false}"], 3600.0)

	t.Run("only operators are served", func(t *testing.T) { checkOpsRoutes(t, api) })
}

func assertRulesAndDocsNameWhatIsServed(t *testing.T, served map[string]float64) {
	t.Helper()
	rules, err := os.ReadFile("../../deploy/alerts.yml")
	require.NoError(t, err)
	selectors := regexp.MustCompile(`doorbuster_(\w+)(\{.*?\})?`).FindAllStringSubmatch(string(rules), -1)
	require.NotEmpty(t, selectors)
	isServed := func(metric, label string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(served)), regexp.MustCompile("^"+metric+`\b.*`+label).MatchString)
	}
	for _, selector := range selectors {
		assert.True(t, isServed(selector[1], ""), selector[0])
		for _, matcher := range regexp.MustCompile(`(\w+)[=!~]+"(.*?)"`).FindAllStringSubmatch(selector[2], -1) {
			for value := range strings.SplitSeq(matcher[2], "|") {
				assert.True(t, isServed(selector[1], "[{,]"+matcher[1]+"="+value+"[,}]"), "%s: %s", selector[0], value)
			}
		}
	}

	docs, err := os.ReadFile("../../docs/monitoring.md")
	require.NoError(t, err)
	suffix := regexp.MustCompile(`(_bucket|_sum|_count)?(\{.*)?$`)
	for series := range served {
		require.Contains(t, string(docs), "`doorbuster_"+suffix.ReplaceAllString(series, "")+"`")
	}
}

func checkOpsRoutes(t *testing.T, api *replica) {
	t.Helper()
	for _, path := range []string{"/metrics", "/debug/pprof/", "/debug/pprof/heap", "/river/"} {
		assert.Equal(t, http.StatusNotFound, api.statusOf(path), path)
	}
	bearer := func(who caller) http.Header { return http.Header{"Authorization": {"Bearer " + who.Token}} }
	browser := func(who caller, site string) http.Header {
		typed := base64.StdEncoding.EncodeToString([]byte("anyone: " + who.Token + " "))
		return http.Header{"Authorization": {"Basic " + typed}, "Sec-Fetch-Site": {site}}
	}
	const pause = "PUT /river/api/queues/default/pause"
	for _, asked := range []struct {
		route  string
		header http.Header
		status int
		body   string
	}{
		{"GET /debug/pprof/goroutine?debug=1", nil, http.StatusOK, "goroutine profile"},
		{"GET /debug/pprof/cmdline", nil, http.StatusNotFound, ""},
		{"GET /river/", nil, http.StatusUnauthorized, "as the password"},
		{"GET /river/api/jobs", bearer(api.bearer("wrong")), http.StatusUnauthorized, ""},
		{"GET /river/api/jobs", bearer(api.buyer("ann")), http.StatusForbidden, "ADMIN"},
		{"GET /river/api/jobs", bearer(api.support()), http.StatusForbidden, "ADMIN"},
		{"GET /river/api/jobs", browser(api.service(), "none"), http.StatusUnauthorized, "ADMIN"},
		{"GET /river/api/jobs?state=completed", bearer(api.admin()), http.StatusOK, "settle_claims"},
		{"GET /river/", browser(api.admin(), "none"), http.StatusOK, "<title>River</title>"},
		{pause, browser(api.admin(), "cross-site"), http.StatusForbidden, ""},
		{pause, browser(api.admin(), "same-site"), http.StatusForbidden, ""},
		{"GET /river/api/queues/default", bearer(api.admin()), http.StatusOK, `"paused_at":null`},
		{pause, browser(api.admin(), "same-origin"), http.StatusOK, ""},
		{"GET /river/api/queues/default", bearer(api.admin()), http.StatusOK, `"paused_at":"`},
		{`POST /river/api/jobs/delete {"ids":["1"]}`, bearer(api.admin()), http.StatusOK, ""},
		{"GET /river/api/jobs/1", bearer(api.admin()), http.StatusNotFound, `{"message":"Job not found: 1."}`},
		{"GET /river/api/jobs/one", bearer(api.admin()), http.StatusBadRequest, "job ID"},
		{"GET /river/api/jobs?state=lost", bearer(api.admin()), http.StatusBadRequest, "State"},
	} {
		method, path, _ := strings.Cut(asked.route, " ")
		path, sent, _ := strings.Cut(path, " ")
		status, body := api.askOps(method, path, asked.header, sent)
		assert.Equal(t, asked.status, status, asked.route)
		assert.Contains(t, body, asked.body, asked.route)
	}

	type action struct{ ActorID, Mutation, Detail string }
	assert.Equal(t, []action{
		{"the-admin", "riverUi", "Sent POST /river/api/jobs/delete for the jobs [1]."},
		{"the-admin", "riverUi", "Sent PUT /river/api/queues/default/pause."},
		{"the-admin", "salePublish", "Published the sale."},
	}, call[harness.Page[action]](api.admin(), `{ adminActions(first: 3) { nodes { actorId mutation detail } } }`, nil).Nodes)
}

func TestScrapeAnswersWithWhatItCanDuringAnOutage(t *testing.T) {
	t.Parallel()
	redis := stacktest.OwnRedis(t)
	shop := newShop(t, withOps, harness.Env{"REDIS_URL": redis.URL()})
	api, postgres := shop.serveThroughRelay()
	sale := api.admin().publish(offer{units: 2})
	available := fmt.Sprintf("stock_units{item=0,rehearsal=false,sale_id=%s,state=available}", sale.ID)
	const queued = "queued_orders{rehearsal=false}"
	api.buyer("ann").buy(sale, 1)

	release := postgres.Hold()
	defer release()
	fromGate := api.awaitMetrics(map[string]float64{"store_up{store=postgres}": 0, "store_up{store=redis}": 1, available: 1})
	assert.NotContains(t, fromGate, queued)
	release()

	require.NoError(t, redis.Stop())
	assertUnavailable(t, api.buyer("bob").post(harness.OrderPlace, vars{"input": attempt(sale, 1)}))
	fromBooks := api.awaitMetrics(map[string]float64{
		"store_up{store=postgres}": 1, "store_up{store=redis}": 0, available: 2, queued: 1,
		"attempts_total{outcome=unavailable,rehearsal=false}": 1,
	})
	assert.NotContains(t, fmt.Sprint(fromBooks), "gate_ready")
}
