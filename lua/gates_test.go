package lua

import (
	"crypto/rand"
	"net/netip"
	"strconv"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doorbuster/doorbuster/internal/localstack/stacktest"
	"github.com/doorbuster/doorbuster/internal/sale"
)

func TestMain(m *testing.M) { stacktest.Main(m) }

// loaded is an open sale of one item whose gate is ready.
type loaded struct {
	*Gates

	t    *testing.T
	sale *sale.Sale
}

func newLoaded(t *testing.T, total int) *loaded {
	t.Helper()
	gates, err := Open(t.Context(), Connection{URL: stacktest.Redis(t), PoolSize: 2}, rand.Text())
	require.NoError(t, err)
	t.Cleanup(gates.Close)
	now := time.Now()
	g := &loaded{Gates: gates, t: t, sale: &sale.Sale{
		Ref:   sale.Ref{ID: uuid.New()},
		Terms: sale.Terms{Version: 2, State: sale.StatePublished, StartsAt: now.Add(-time.Hour), EndsAt: now.Add(time.Hour), LimitPerBuyer: 2},
		Head:  sale.Head{Sequence: 1, Token: 1},
		Items: []sale.Item{{Stock: sale.Stock{Total: total}}},
	}}
	load, err := gates.BeginLoad(t.Context(), g.sale.ID, "")
	require.NoError(t, err)
	require.NoError(t, load.Finish(t.Context(), g.sale))
	return g
}

func (g *loaded) attempt(buyerID, key string, quantity int) Attempt {
	return Attempt{Operation: Take, Request: sale.Request{OrderID: g.sale.OrderID(buyerID, key), SaleID: g.sale.ID, BuyerID: buyerID, Quantity: quantity}}
}

func (g *loaded) batch(attempts ...Attempt) ClaimBatch {
	return ClaimBatch{SaleID: g.sale.ID, Attempts: attempts, MayTake: true}
}

func (g *loaded) outcomes(batch ClaimBatch) (outcomes []Outcome) {
	g.t.Helper()
	verdicts, _, err := g.Claim(g.t.Context(), batch)
	require.NoError(g.t, err)
	for _, verdict := range verdicts {
		outcomes = append(outcomes, verdict.Outcome)
	}
	return outcomes
}

func (g *loaded) inspect() *Gate {
	g.t.Helper()
	gate, err := g.Inspect(g.t.Context(), g.sale.ID, AllClaims)
	require.NoError(g.t, err)
	return gate
}

// page is the ledger's second transaction, which makes a hold of the attempt.
func (g *loaded) page(of Attempt) LedgerPage {
	return LedgerPage{Sale: g.sale, After: g.sale.Head, Lines: []sale.LedgerLine{{
		Head: sale.Head{Sequence: 2, Token: 2}, Kind: sale.LineOrder,
		OrderID: of.Request.OrderID, BuyerID: of.Request.BuyerID, Quantity: of.Request.Quantity, Change: -of.Request.Quantity,
	}}}
}

func TestAttemptsInOneBatchSeeEachOther(t *testing.T) {
	t.Parallel()
	g := newLoaded(t, 3)
	assert.Equal(t, []Outcome{Won, Replay, LimitReached, InsufficientStock, Won, SoldOut}, g.outcomes(g.batch(
		g.attempt("a {x} b", "1", 2), g.attempt("a {x} b", "1", 2), g.attempt("a {x} b", "2", 1),
		g.attempt("b", "1", 2), g.attempt("b", "1", 1), g.attempt("c", "1", 1),
	)))
	assert.Len(t, g.inspect().Claims, 2)
}

func TestReplayInTheWinnersOwnBatchBringsItsClaim(t *testing.T) {
	t.Parallel()
	g := newLoaded(t, 3)
	verdicts, _, err := g.Claim(t.Context(), g.batch(g.attempt("a", "1", 2), g.attempt("a", "1", 1)))
	require.NoError(t, err)
	require.NotNil(t, verdicts[1].Claim)
	assert.Equal(t, 2, verdicts[1].Claim.Quantity)
}

func TestDroppingManyClaimsGivesEachBackOnce(t *testing.T) {
	t.Parallel()
	const claims = 1200
	g := newLoaded(t, claims)
	var ids []uuid.UUID
	batch := g.batch()
	for buyer := range claims {
		attempt := g.attempt(strconv.Itoa(buyer), "1", 1)
		batch.Attempts, ids = append(batch.Attempts, attempt), append(ids, attempt.Request.OrderID, attempt.Request.OrderID)
	}
	g.outcomes(batch)

	require.NoError(t, g.DropSettled(t.Context(), g.sale.ID, ids[2:]))
	gate := g.inspect()
	assert.Len(t, gate.Claims, 1)
	assert.Equal(t, sale.Stock{Total: claims, Held: 1}, gate.Stocks[0])
}

func TestScriptThatRunsTwiceAnswersTheSameEvenAtTheRateLimit(t *testing.T) {
	t.Parallel()
	g := newLoaded(t, 5)
	batch := g.batch(g.attempt("a", "1", 1))
	batch.Rates.Buyer = Rate{Attempts: 1, Window: time.Minute}
	keys, args := g.claimArguments(batch)

	first := claimScript.Run(t.Context(), g.redis, keys, args...).Val()
	assert.Contains(t, first, "\nWON")
	assert.Equal(t, first, claimScript.Run(t.Context(), g.redis, keys, args...).Val())
	assert.Equal(t, 1, g.inspect().Stocks[0].Held)
	assert.Equal(t, []Outcome{RateLimited}, g.outcomes(batch))
}

func TestBatchThatArrivesAfterALaterOneTakesNothing(t *testing.T) {
	t.Parallel()
	g := newLoaded(t, 5)
	keys, args := g.claimArguments(g.batch(g.attempt("late", "1", 1)))
	g.outcomes(g.batch(g.attempt("a", "1", 1)))
	require.NoError(t, claimScript.Run(t.Context(), g.redis, keys, args...).Err())
	assert.Equal(t, 1, g.inspect().Stocks[0].Held)
}

func TestBatchThatMayNotTakeStillRefusesTruly(t *testing.T) {
	t.Parallel()
	g := newLoaded(t, 1)
	batch := g.batch(g.attempt("a", "1", 1), g.attempt("b", "1", 2))
	batch.MayTake = false
	assert.Equal(t, []Outcome{NotTaken, InsufficientStock}, g.outcomes(batch))
	assert.Zero(t, g.inspect().Stocks[0].Held)
}

func TestIPv6NetworkSharesOneRateLimit(t *testing.T) {
	t.Parallel()
	g := newLoaded(t, 0)
	batch := g.batch()
	batch.Rates.Address = Rate{Attempts: 1, Window: time.Minute}
	for _, address := range []string{"2001:db8::1", "2001:db8::2", "2001:db8:0:1::1", "192.0.2.1", "::ffff:192.0.2.1"} {
		attempt := g.attempt(address, "1", 1)
		attempt.Address = netip.MustParseAddr(address)
		batch.Attempts = append(batch.Attempts, attempt)
	}
	assert.Equal(t, []Outcome{SoldOut, RateLimited, SoldOut, SoldOut, RateLimited}, g.outcomes(batch))
}

func TestRateWindowOutlivesTheHashThatItBeganIn(t *testing.T) {
	t.Parallel()
	g := newLoaded(t, 0)
	batch := g.batch(g.attempt("a", "1", 1))
	batch.Rates.Buyer = Rate{Attempts: 2, Window: time.Hour}
	newer := g.keys.sale(g.sale.ID).rate("buyers", batch.Rates.Buyer)[0]

	for _, want := range []Outcome{SoldOut, SoldOut, RateLimited} {
		assert.Equal(t, []Outcome{want}, g.outcomes(batch))
		require.NoError(t, clientOf(g.Gates).HIncrBy(t.Context(), newer, "", -time.Hour.Milliseconds()).Err())
	}
	assert.Positive(t, clientOf(g.Gates).TTL(t.Context(), newer).Val())
}

func TestGateWithAnyPartLostIsMissing(t *testing.T) {
	t.Parallel()
	for part := range 4 {
		g := newLoaded(t, 1)
		require.NoError(t, clientOf(g.Gates).Del(t.Context(), g.keys.sale(g.sale.ID).gate()[part]).Err())
		attempt := g.attempt("a", "1", 1)
		_, _, err := g.Claim(t.Context(), g.batch(attempt))
		assert.ErrorIs(t, err, ErrMissing)
		assert.ErrorIs(t, g.Apply(t.Context(), g.page(attempt)), ErrMissing)
	}
}

func TestGateThatWasRolledBackIsNotBelieved(t *testing.T) {
	t.Parallel()
	g := newLoaded(t, 1)
	batch := g.batch(g.attempt("a", "1", 1))
	batch.LeastProgress = g.sale.Standing().Progress() + 1
	_, _, err := g.Claim(t.Context(), batch)
	assert.ErrorIs(t, err, ErrBehind)
}

func TestApplyCountsAnOrderOnceWhetherOrNotItsClaimWasPending(t *testing.T) {
	t.Parallel()
	for _, claimed := range []bool{true, false} {
		g := newLoaded(t, 5)
		attempt := g.attempt("a", "1", 2)
		if claimed {
			g.outcomes(g.batch(attempt))
		}
		require.NoError(t, g.Apply(t.Context(), g.page(attempt)))
		require.NoError(t, g.Apply(t.Context(), g.page(attempt)))

		assert.Equal(t, []sale.Stock{{Total: 5, Held: 2}}, g.inspect().Stocks)
		assert.Empty(t, g.inspect().Claims)
		assert.Equal(t, []Outcome{Replay, LimitReached}, g.outcomes(g.batch(attempt, g.attempt("a", "2", 1))))
	}
}

func TestApplyRefusesAGapAndAnotherHistory(t *testing.T) {
	t.Parallel()
	g := newLoaded(t, 5)
	page := g.page(g.attempt("a", "1", 1))
	page.After = sale.Head{Sequence: 2, Token: 2}
	assert.ErrorIs(t, g.Apply(t.Context(), page), ErrBehind)
	page.After = sale.Head{Sequence: 1, Token: 99}
	assert.ErrorIs(t, g.Apply(t.Context(), page), ErrDiverged)
	assert.Zero(t, g.inspect().Stocks[0].Held)
}

func TestApplyNeverTakesOlderSettings(t *testing.T) {
	t.Parallel()
	g := newLoaded(t, 5)
	paused := *g.sale
	require.NoError(t, paused.Pause(time.Now()))
	for _, terms := range []*sale.Sale{&paused, g.sale} {
		require.NoError(t, g.Apply(t.Context(), LedgerPage{Sale: terms, After: g.sale.Head}))
	}
	assert.Equal(t, []Outcome{Paused}, g.outcomes(g.batch(g.attempt("a", "1", 1))))
}

func TestOnlyTheLocksOwnerLoads(t *testing.T) {
	t.Parallel()
	g := newLoaded(t, 5)
	ctx, generation := t.Context(), g.inspect().Generation
	_, err := g.BeginLoad(ctx, g.sale.ID, "")
	assert.ErrorIs(t, err, ErrLoadFresh)

	slow, err := g.BeginLoad(ctx, g.sale.ID, generation)
	require.NoError(t, err)
	_, err = g.BeginLoad(ctx, g.sale.ID, generation)
	assert.ErrorIs(t, err, ErrLoadBusy)

	require.NoError(t, clientOf(g.Gates).Del(ctx, g.keys.sale(g.sale.ID).lock()).Err())
	successor, err := g.BeginLoad(ctx, g.sale.ID, generation)
	require.NoError(t, err)
	assert.ErrorIs(t, slow.Finish(ctx, g.sale), ErrLoadLost)
	slow.Abandon(ctx)
	assert.NoError(t, successor.Finish(ctx, g.sale))
}

func TestOnlyTakeTakesUnits(t *testing.T) {
	t.Parallel()
	g := newLoaded(t, 1)
	as := func(operation Operation, buyerID string) Attempt {
		attempt := g.attempt(buyerID, "1", 1)
		attempt.Operation = operation
		return attempt
	}
	assert.Equal(t, []Outcome{StillOpen, Available, Won, Replay, StillOpen, AllHeld},
		g.outcomes(g.batch(as(Check, "a"), as(Join, "a"), as(Take, "a"), as(Check, "a"), as(Check, "b"), as(Join, "b"))))
	assert.Len(t, g.inspect().Claims, 1)
}

func TestUnknownOperationOrOutcomeIsAnError(t *testing.T) {
	t.Parallel()
	g := newLoaded(t, 1)
	attempt := g.attempt("a", "1", 1)
	attempt.Operation = "BORROW"

	verdicts, _, err := g.Claim(t.Context(), g.batch(attempt))

	require.ErrorContains(t, err, "unknown outcome")
	assert.Empty(t, verdicts)
	assert.Empty(t, g.inspect().Claims)
	assert.ErrorContains(t, errorOf("", applyOutcomes), "unknown outcome")
}
