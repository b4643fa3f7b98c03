package e2e

import (
	"encoding/csv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doorbuster/doorbuster/test/e2e/harness"
)

const (
	summaryQuery = `query($id: ID!) { saleSummary(saleId: $id) { total { ...figures } items { product { sku } figures { ...figures } } } }
		fragment figures on SaleFigures { unitsOffered unitsSold unitsUnsold unitsHeld unitsRefunded
			revenue { amount currency } refundsDue { amount currency } refundsDone { amount currency } }`
	historiesQuery = `query($filter: OrderFilter) { orders(first: 250, filter: $filter) { nodes { id history {
		kind at actorId stockFlow { sku change } payment { reference status } adminAction { mutation } } } } }`
)

type figures struct {
	UnitsOffered, UnitsSold, UnitsUnsold, UnitsHeld, UnitsRefunded int64
	Revenue                                                        harness.Money
	RefundsDue, RefundsDone                                        []harness.Money
}

type summary struct {
	Total figures
	Items []struct{ Figures figures }
}

// histories tells the story of each order that matches, a line for each event.
func (c caller) histories(filter vars) (stories [][]string) {
	c.t.Helper()
	for _, order := range call[harness.Page[struct {
		History []struct {
			Kind, ActorID string
			StockFlow     harness.StockFlow
			Payment       harness.Payment
			AdminAction   adminAction
		}
	}]](c, historiesQuery, vars{"filter": filter}).Nodes {
		var story []string
		for _, event := range order.History {
			story = append(story, strings.TrimSpace(event.Kind+" "+event.StockFlow.SKU+event.Payment.Reference+event.AdminAction.Mutation+" "+event.ActorID))
		}
		stories = append(stories, story)
	}
	return stories
}

func TestSupportFindsAnOrderAndReadsItsHistory(t *testing.T) {
	t.Parallel()
	shop := newShop(t)
	// With no worker, orders stay queued, and little else talks to Postgres.
	api, relay := shop.serveThroughRelay()
	admin, support, ann := api.admin(), api.support(), api.buyer("ann")
	const crowd = 200
	sale := admin.publish(offer{units: crowd + 1})
	order := ann.buy(sale, 1)
	until := fromNow(3 * time.Hour)
	admin.extendHolds(sale, until)
	paid := api.service().do(harness.PaymentRecord, payment(order, "pi_3Nx9", order.Total))
	assert.Equal(t, until, paid.Order.ExpiresAt, "it was queued when the holds were extended")
	admin.do(harness.OrderRefund, refund(order, false))
	api.service().do(harness.RefundRecord, vars{"input": vars{"paymentId": paid.Payment.ID, "reference": "re_77"}})
	atOnce(t, crowd, func(i int) (harness.Payload, error) {
		return api.buyer(buyerID(i)).PlaceOrder(t.Context(), attempt(sale, 1))
	})

	assert.Equal(t, [][]string{{
		"PLACED  ann", "ADMIN_ACTION saleHoldsExtend the-admin", "HELD SNEAKER ann",
		"PAYMENT_RECEIVED pi_3Nx9 the-checkout", "PAID SNEAKER the-checkout",
		"ADMIN_ACTION orderRefund the-admin", "REFUNDED SNEAKER the-admin", "PAYMENT_RETURNED pi_3Nx9 the-checkout",
	}}, support.histories(vars{"buyerId": " ann\n"}))
	for _, pasted := range []string{"pi_3Nx9", "\u00a0PI_3NX9\t", "\u200e“pi_3Nx9”.", "'pi_3Nx9", "ｐｉ＿３Ｎｘ９", "RE_77"} {
		assert.Equal(t, []string{order.ID}, pluck(support.orders(vars{"paymentReference": pasted}), orderID), pasted)
	}
	for _, pasted := range []string{"", " ", "pi_3Nx", "%", "a\x00b", `{"a\`} {
		assert.Empty(t, support.orders(vars{"paymentReference": pasted}), pasted)
	}
	assert.Empty(t, api.buyer("bob").orders(vars{"paymentReference": "pi_3Nx9"}))
	for _, outsider := range []caller{ann, api.service()} {
		response := outsider.post(`query($id: ID!) { order(id: $id) { history { kind } } }`, vars{"id": order.ID})
		assert.Equal(t, "FORBIDDEN", harness.ErrorCode(response.Err()))
		assert.JSONEq(t, `{"order": {"history": null}}`, string(response.Data))
	}

	before := relay.Requests()
	assert.Len(t, support.histories(nil), crowd+1)
	assert.Less(t, relay.Requests()-before, crowd/2, "the orders of a list share their queries")
	var aliases strings.Builder
	for _, alias := range "abcdefgh" {
		aliases.WriteString(string(alias) + ": history { kind } ")
	}
	assert.ErrorContains(t, support.post(`{ orders(first: 250) { nodes { `+aliases.String()+`} } }`, nil).Err(), "cost")
}

func TestSummaryAndExportTellWhatWasSold(t *testing.T) {
	t.Parallel()
	shop := newShop(t)
	api := shop.serve(apiOnly)
	admin, service := api.admin(), api.service()
	const name, most, mostUnits = `=限量版跑鞋, 27" 红`, "92233720368547758.07", 1<<31 - 1
	admin.do(harness.ProductSet, vars{"input": vars{"sku": "00123", "name": name, "listPrice": usd("1")}})
	admin.setProduct(sku, usd("1"))
	input := offer{limit: 9}.input()
	input["items"] = []vars{item("00123", usd("19.99"), mostUnits), item(sku, usd(most), mostUnits)}
	sale := admin.do(harness.SaleCreate, vars{"input": input}).Sale
	admin.do(harness.SalePublish, vars{"id": sale.ID})
	buy := func(buyer string, quantity int) harness.Order {
		wanted := attempt(sale, quantity)
		wanted.SKU = "00123"
		return api.buyer(buyer).do(harness.OrderPlace, vars{"input": wanted}).Order
	}

	sold, refunded, euros := buy("1234567890123456789", 2), buy("@bob", 3), harness.Money{Amount: "5.00", Currency: "EUR"}
	service.do(harness.PaymentRecord, payment(sold, "wrong", euros))
	sold = service.do(harness.PaymentRecord, payment(sold, "1E5", sold.Total)).Order
	returned := service.pay(refunded).Payment
	admin.do(harness.OrderRefund, refund(refunded, false))
	service.do(harness.RefundRecord, vars{"input": vars{"paymentId": returned.ID, "reference": "-1+1"}})
	buy("ann", 4)
	for range 3 {
		service.pay(api.buyer("rich").buy(sale, 1))
	}

	got := call[summary](api.support(), summaryQuery, vars{"id": sale.ID})
	due, done := []harness.Money{usd("0.00"), euros}, []harness.Money{usd("59.97")}
	assert.Equal(t, figures{mostUnits - 3, 2, mostUnits - 5, 4, 3, usd("39.98"), due, done}, got.Items[0].Figures)
	assert.Equal(t, usd("276701161105643274.21"), got.Items[1].Figures.Revenue)
	assert.Equal(t, figures{2*mostUnits - 3, 5, 2*mostUnits - 8, 4, 3, usd("276701161105643314.19"), due, done}, got.Total)
	assert.JSONEq(t, `{"saleSummary": null}`, string(admin.post(summaryQuery, vars{"id": unknownID}).Data))

	onlyPostgres := harness.Env{"DATABASE_URL": shop.env["DATABASE_URL"], "TZ": "America/Los_Angeles"}
	export := run(t, onlyPostgres, "export", "--sale", strings.ToUpper(sale.ID))
	require.Zero(t, export.ExitCode(), export.Stderr.String())
	file, marked := strings.CutPrefix(export.Stdout.String(), "\uFEFF")
	assert.True(t, marked, "it starts with a byte order mark")
	assert.Equal(t, 7, strings.Count(file, "\r\n"))
	rows, err := csv.NewReader(strings.NewReader(file)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 7)
	assert.Equal(t, []string{
		sold.ID, "PAID", "'1234567890123456789", "'00123", "'" + name, "2", "19.99", "39.98", "USD",
		sold.CreatedAt.Format(time.DateTime), sold.ExpiresAt.Format(time.DateTime), sold.PaidAt.Format(time.DateTime), "",
		"external", "'1E5", "ACCEPTED", "39.98", "USD", "", "", "external wrong 5.00 EUR REFUND_DUE", "", "",
	}, rows[1])
	assert.Subset(t, rows[2], []string{"REFUNDED", "'@bob", "'-1+1"})
	assert.Subset(t, rows[3], []string{"QUEUED", "ann", "79.96"})
	assert.Contains(t, rows[4], "'"+most)

	unknown := run(t, onlyPostgres, "export", "--sale", unknownID)
	assert.Equal(t, 1, unknown.ExitCode())
	assert.Empty(t, unknown.Stdout.String())
	assert.Contains(t, unknown.Stderr.String(), "no sale has the id")
}
