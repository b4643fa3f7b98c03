package e2e

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doorbuster/doorbuster/test/e2e/harness"
)

func TestRefusalsAndPageReadsCostPostgresNothing(t *testing.T) {
	t.Parallel()
	// Two replicas do not poll or refresh their caches in step, so a cost can be off by a few requests either way.
	const visits, noise = 200, 50
	shop := newShop(t)
	api, relay := shop.serveThroughRelay()
	// A replica polls Postgres with or without visitors, and a slow machine gives it longer to. This one gets none.
	_, unvisited := shop.serveThroughRelay()
	admin, ann, bob := api.admin(), api.buyer("ann"), api.buyer("bob")
	soldOut, draft, paused := admin.publish(offer{units: 1}), admin.draft(offer{units: 1}), admin.publish(offer{units: 1})
	admin.do(harness.SalePause, vars{"id": paused.ID})
	order := ann.buy(soldOut, 1)

	// One visit at a time, so that batching cannot hide a query per visitor.
	cost := func(visit func()) int {
		before := relay.Requests() - unvisited.Requests()
		for range visits {
			visit()
		}
		return relay.Requests() - unvisited.Requests() - before
	}
	refused := func(buyer caller, sale harness.Sale, want string) func() {
		return func() { require.Equal(t, want, buyer.place(attempt(sale, 1)).Refusal()) }
	}
	require.Greater(t, cost(func() { ann.order(order) }), visits-noise, "the control: reading an order does cost")

	for name, visit := range map[string]func(){
		"sale page":     func() { api.anonymous().sale(soldOut) },
		"sold out":      refused(bob, soldOut, "SOLD_OUT"),
		"limit reached": refused(ann, soldOut, "LIMIT_REACHED"),
		"paused":        refused(bob, paused, "PAUSED"),
		"draft":         refused(bob, draft, "NOT_FOUND"),
	} {
		assert.Less(t, cost(visit), noise, name)
	}

	// Each visit tries a new id on every field that takes one from the crowd or a payment provider.
	socket, service, visit := bob.dial(harness.TransportWS), api.service(), 0
	assert.Less(t, cost(func() {
		id := uuid.NewString()
		if visit++; visit%2 == 0 {
			// It starts like the ids of a real sale and its orders.
			id = soldOut.ID[:8] + id[8:]
		}
		require.JSONEq(t, `{"sale": null, "order": null, "orders": {"nodes": []}}`, string(bob.post(
			`query($id: ID!) { sale(id: $id) { id } order(id: $id) { id } orders(filter: {saleId: $id}) { nodes { id } } }`, vars{"id": id}).Data))
		refused(bob, harness.Sale{ID: id}, "NOT_FOUND")()
		require.Equal(t, "NOT_FOUND", bob.try(harness.OrderCancel, vars{"id": id}).Refusal())
		require.Equal(t, "NOT_FOUND", service.try(harness.PaymentRecord, payment(harness.Order{ID: id}, id, order.Total)).Refusal())
		assertRefused(t, "NOT_FOUND", startOn(t, socket, harness.SaleChanged, vars{"id": id}))
		assertRefused(t, "NOT_FOUND", startOn(t, socket, harness.OrderChanged, vars{"id": id}))
	}), noise, "random ids")
}
