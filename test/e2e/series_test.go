package e2e

import (
	"crypto/rand"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doorbuster/doorbuster/internal/localstack/stacktest"
	"github.com/doorbuster/doorbuster/test/e2e/harness"
)

func series(name string, limit int) vars {
	return vars{"series": vars{"name": name, "limitPerBuyer": limit}}
}

// have gives a buyer a paid order.
func (r *replica) have(buyer string, sale harness.Sale) harness.Order {
	r.t.Helper()
	return r.service().pay(r.buyer(buyer).buy(sale, 1)).Order
}

func (c caller) assertAtLimit(sale harness.Sale, quantity int) {
	c.t.Helper()
	assert.Equal(c.t, "LIMIT_REACHED", c.place(attempt(sale, quantity)).Refusal())
}

// awaitSeriesUsedUp is for after a sale's units had to be read anew. A replica leaves out a sale that is slow to read.
func (c caller) awaitSeriesUsedUp(sale harness.Sale) {
	c.t.Helper()
	await(c.t, 0, func() int {
		return call[struct{ SeriesUnitsLeft int }](c, `query($id: ID!) { access(saleId: $id) { seriesUnitsLeft } }`, vars{"id": sale.ID}).SeriesUnitsLeft
	})
}

func (c caller) assertGetsHold(sale harness.Sale) harness.Order {
	c.t.Helper()
	return c.awaitStatus(c.buy(sale, 1), "PENDING_PAYMENT")
}

// retire moves a sale a week into the past, so that it has no gate.
func (s *shop) retire(sale harness.Sale) {
	s.t.Helper()
	_, err := s.postgres().Exec(s.t.Context(), `WITH catalog AS (UPDATE installation SET catalog_token = gen_random_uuid())
		UPDATE sales SET starts_at = now() - interval '8 days', ends_at = now() - interval '7 days', settings_version = settings_version + 1 WHERE id = $1`, sale.ID)
	require.NoError(s.t, err)
}

func TestSeriesLimitHoldsWhenItsSalesAreRushedAtOnce(t *testing.T) {
	t.Parallel()
	const buyers = 150
	shop := newShop(t)
	replicas := []*replica{shop.serve(), shop.serve()}
	admin := replicas[0].admin()
	sales := []harness.Sale{
		admin.publish(offer{units: buyers, also: series("Runner 01", 1)}),
		admin.publish(offer{units: buyers, also: series("ｒｕｎｎｅｒ０１", 1)}),
	}

	answers := atOnce(t, 2*buyers, func(i int) (harness.Payload, error) {
		return replicas[(i+i/2)%2].buyer(buyerID(i/2)).PlaceOrder(t.Context(), attempt(sales[i%2], 1))
	})

	outcomes := tally(answers, outcome)
	assert.Equal(t, 2*buyers, outcomes["won"]+outcomes["LIMIT_REACHED"], "%v", outcomes)
	assertOneHoldEach(admin, buyers, sales...)
}

func assertOneHoldEach(admin caller, buyers int, sales ...harness.Sale) {
	t := admin.t
	t.Helper()
	holders := map[string]int{}
	for _, sale := range sales {
		held := 0
		for _, order := range admin.awaitSettled(sale) {
			if order.Status == "PENDING_PAYMENT" {
				holders[order.BuyerID]++
				held++
			} else {
				assert.Equal(t, "FAILED LIMIT_REACHED", order.Status+" "+order.Failure)
			}
		}
		await(t, held, func() int { return admin.stock(sale).Held })
		admin.assertBalanced(sale)
	}
	assert.Len(t, holders, buyers)
	for buyer, holds := range holders {
		assert.Equal(t, 1, holds, buyer)
	}
}

func TestPostgresFailsOnlyTheOrderThatPassesTheSeriesLimit(t *testing.T) {
	t.Parallel()
	const buyers = 100
	shop := newShop(t)
	api := shop.serve(apiOnly)
	admin := api.admin()
	sales := []harness.Sale{admin.publish(offer{units: buyers}), admin.publish(offer{units: buyers})}
	// Both gates admit everyone, since the sales join the series only once the orders are queued.
	for _, sale := range sales {
		assert.Equal(t, map[string]int{"won": buyers}, tally(rush(t, sale, 0, buyers, api), outcome))
	}
	for _, sale := range sales {
		admin.edit(sale, series("Runner", 1))
	}
	// The two changes start together, once this lock is gone.
	lock, err := shop.postgres().Begin(t.Context())
	require.NoError(t, err)
	_, err = lock.Exec(t.Context(), "SELECT FROM sales FOR NO KEY UPDATE")
	require.NoError(t, err)
	shop.serve(workerOnly)
	watcher := shop.postgres()
	await(t, true, func() (both bool) {
		require.NoError(t, watcher.QueryRow(t.Context(),
			"SELECT count(*) >= 2 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'").Scan(&both))
		return both
	})
	require.NoError(t, lock.Rollback(t.Context()))

	assertOneHoldEach(admin, buyers, sales...)
}

func TestSeriesCountsWhatBuyersHaveInItsSalesNow(t *testing.T) {
	t.Parallel()
	shop, step := onTwoReplicas(t)
	inNewSeries := func(limit int) offer { return offer{units: 5, limit: 3, also: series(rand.Text(), limit)} }

	step("each sale has its own limit, over all of them", func(t *testing.T, admin caller, there *replica) {
		t.Helper()
		first, second := admin.publish(offer{units: 5, limit: 3, also: series("Own", 2)}), admin.publish(offer{units: 5, limit: 3, also: series("OWN", 3)})
		other := admin.publish(inNewSeries(1))
		ann, wanted := there.buyer("ann"), attempt(first, 2)
		ann.assertAtLimit(first, 3)
		order := ann.place(wanted).Order
		ann.assertAtLimit(second, 2)
		assert.Zero(t, admin.stock(second).Held)
		ann.awaitStatus(order, "PENDING_PAYMENT")
		ann.assertGetsHold(second)
		ann.assertAtLimit(first, 1)
		ann.assertAtLimit(second, 1)
		ann.assertGetsHold(other)
		assert.Equal(t, order.ID, ann.place(wanted).Order.ID, "a key still returns its order")
		admin.assertBalanced(first)
	})

	step("units that come back", func(t *testing.T, admin caller, there *replica) {
		t.Helper()
		terms := inNewSeries(1)
		first, second, ann := admin.publish(terms), admin.publish(terms), there.buyer("ann")
		ann.cancel(ann.assertGetsHold(first))
		paid := there.have("ann", second)
		ann.assertAtLimit(first, 1)
		admin.do(harness.OrderRefund, refund(paid, false))
		held := ann.assertGetsHold(first)
		ann.assertAtLimit(second, 1)
		_, err := shop.postgres().Exec(t.Context(), "UPDATE orders SET expires_at = now() - interval '1 minute' WHERE id = $1", held.ID)
		require.NoError(t, err)
		admin.awaitStock(first, stock{Total: 5, Available: 5})
		ann.assertGetsHold(second)
	})

	step("sales that join and leave", func(t *testing.T, admin caller, there *replica) {
		t.Helper()
		terms := inNewSeries(1)
		ended, retired, today := admin.publish(offer{units: 5}), admin.publish(offer{units: 5}), admin.publish(terms)
		there.have("ann", ended)
		there.have("cy", ended)
		there.have("cy", today)
		bobs := there.have("bob", retired)
		admin.do(harness.SaleEnd, vars{"id": ended.ID})
		shop.retire(retired)
		admin.edit(ended, terms.also)
		admin.edit(retired, terms.also)
		there.buyer("ann").assertAtLimit(today, 1)
		there.buyer("bob").assertAtLimit(today, 1)
		admin.assertBalanced(today)

		admin.do(harness.OrderRefund, refund(bobs, false))
		there.buyer("bob").assertGetsHold(today)
		admin.edit(ended, vars{"series": nil})
		there.buyer("ann").assertGetsHold(today)
	})

	step("lists and draws", func(t *testing.T, admin caller, there *replica) {
		t.Helper()
		terms := inNewSeries(1)
		first := admin.publish(terms)
		terms.units = 1
		second, ann, bob := admin.publish(terms), there.buyer("ann"), there.buyer("bob")
		held := there.buyer("holder").assertGetsHold(second)
		ann.join(second, 1)
		bob.join(second, 1)
		anns := ann.assertGetsHold(first)
		draw := drawOf(1)
		draw.also["series"] = terms.also["series"]
		assert.Equal(t, "LIMIT_REACHED", ann.tryJoin(admin.publish(draw), 1).Refusal())

		admin.cancel(held)
		assert.Equal(t, []string{"WAITING", "SERVED"}, []string{ann.entry(second).Status, bob.entry(second).Status})
		admin.assertBalanced(second)
		bob.cancel(bob.entry(second).Order)
		assert.Equal(t, "WAITING", ann.entry(second).Status)
		ann.cancel(anns)
		ann.awaitEntry(second, "SERVED")
		admin.edit(second, vars{"series": nil})
		admin.assertBalanced(second)
	})

	step("units set aside, and what a buyer is told is left", func(t *testing.T, admin caller, there *replica) {
		t.Helper()
		terms, ann := inNewSeries(2), there.buyer("ann")
		drop := admin.publish(terms)
		terms.also["listed"], terms.also["invitedOnly"] = false, true
		aside := admin.publish(terms)
		admin.invite(aside, "Friends", nil, "ann")
		const fields = `(saleId: $id) { seriesUnitsLeft } }`
		type told struct{ SeriesUnitsLeft *int }
		stream := overSocket.start(ann, `subscription($id: ID!) { accessChanged`+fields, vars{"id": drop.ID})
		watched := &watcher[told]{t: t, stream: stream, version: func(told) int { return 0 }}
		assertLeft := func(want *int) {
			t.Helper()
			assert.Equal(t, told{want}, call[told](ann, `query($id: ID!) { access`+fields, vars{"id": drop.ID}))
			watched.advance()
			assert.Equal(t, told{want}, watched.latest)
		}

		assertLeft(new(2))
		held := ann.assertGetsHold(aside)
		assertLeft(new(1))
		ann.assertGetsHold(drop)
		assertLeft(new(0))
		ann.assertAtLimit(aside, 1)
		ann.cancel(held)
		assertLeft(new(1))
		admin.edit(drop, vars{"series": nil})
		assertLeft(nil)
	})

	step("a rehearsal counts apart", func(_ *testing.T, admin caller, there *replica) {
		terms := inNewSeries(1)
		actual := admin.publish(terms)
		terms.also["rehearsal"] = true
		there.buyer("ann").assertGetsHold(admin.publish(terms))
		there.buyer("ann").assertGetsHold(actual)
	})

	step("the audit", func(t *testing.T, admin caller, there *replica) {
		t.Helper()
		terms := inNewSeries(1)
		first, second := admin.publish(terms), admin.publish(terms)
		there.have("ann", first)
		there.have("bob", second)
		// As if a release that knows of no series had settled her order.
		hide := func(statement string) {
			_, err := shop.postgres().Exec(t.Context(), "UPDATE buyers SET "+statement+" WHERE sale_id = $1", first.ID)
			require.NoError(t, err)
		}
		hide("units = 0")
		key := shop.gateKey(first, "buyers")
		require.NoError(t, shop.redis().HSet(t.Context(), key, "ann", 0).Err())
		extra := there.have("ann", second)
		hide("units = 1")

		found := admin.audit(second).Discrepancies
		require.Len(t, found, 1)
		assert.Contains(t, found[0].Message, "series")
		assert.Equal(t, []string{extra.ID}, found[0].OrderIDs)
	})
}

func (s *shop) gateKey(sale harness.Sale, name string) string {
	s.t.Helper()
	keys, err := s.redis().Keys(s.t.Context(), "*{"+sale.ID+"}:"+name).Result()
	require.NoError(s.t, err)
	require.Len(s.t, keys, 1)
	return keys[0]
}

func TestSeriesOutlastsAFlushAndAnErasureAndRefusesWithoutPostgres(t *testing.T) {
	t.Parallel()
	shop := newShop(t, harness.Env{"REDIS_URL": stacktest.OwnRedis(t).URL()})
	here := shop.serve()
	there, relay := shop.serveThroughRelay()
	admin, terms := here.admin(), offer{units: 5, also: series("Runner", 1)}
	retired, open, today := admin.publish(terms), admin.publish(terms), admin.publish(terms)
	here.have("old", retired)
	here.have("new", open)
	here.have(erasedID, open)
	shop.retire(retired)
	there.buyer(erasedID).assertAtLimit(today, 1)

	require.Empty(t, admin.erase(erasedID).UserErrors)
	assert.Empty(t, shop.placesWithErasedID())
	atLimit := []string{"old", "new", erasedID}
	assertAllAtLimit := func() {
		for _, buyer := range atLimit {
			there.buyer(buyer).awaitSeriesUsedUp(today)
			there.buyer(buyer).assertAtLimit(today, 1)
		}
	}
	assertAllAtLimit()
	require.NoError(t, shop.redis().FlushAll(t.Context()).Err())
	assertAllAtLimit()
	there.buyer(erasedID).assertAtLimit(open, 1)

	release := relay.Hold()
	for _, buyer := range slices.Repeat(atLimit, 5) {
		there.buyer(buyer).assertAtLimit(today, 1)
		assert.Equal(t, "LIMIT_REACHED", there.buyer(buyer).tryJoin(today, 1).Refusal())
	}
	release()
	assert.Empty(t, admin.orders(vars{"saleId": today.ID}))
	assert.Zero(t, admin.stock(today).Held)
}
