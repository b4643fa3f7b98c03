package lua

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doorbuster/doorbuster/internal/sale"
)

func (g *loaded) look(after Cursor) *Look {
	g.t.Helper()
	look, err := g.Look(g.t.Context(), g.sale.ID, len(g.sale.Items), after)
	require.NoError(g.t, err)
	return look
}

// winnersAfter requires that the log leads from the cursor to its head.
func (g *loaded) winnersAfter(after Cursor) ([]string, Cursor) {
	g.t.Helper()
	look := g.look(after)
	require.Equal(g.t, look.Head, look.Reached)
	return slices.Collect(look.Winners()), look.Head
}

func (g *loaded) assertCutOff(after Cursor) {
	g.t.Helper()
	look := g.look(after)
	assert.Equal(g.t, after, look.Reached)
	assert.NotEqual(g.t, after, look.Head)
}

func (g *loaded) win(buyerID string) {
	g.t.Helper()
	require.Equal(g.t, []Outcome{Won}, g.outcomes(g.batch(g.attempt(buyerID, "1", 1))))
}

func (g *loaded) reload(orders ...*sale.Order) {
	g.t.Helper()
	load, err := g.BeginLoad(g.t.Context(), g.sale.ID, g.inspect().Generation)
	require.NoError(g.t, err)
	for _, order := range orders {
		require.NoError(g.t, load.Add(g.t.Context(), order))
	}
	require.NoError(g.t, load.Finish(g.t.Context(), g.sale))
}

func oneOf[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

func TestLookDecidesAsTheClaimScriptDoes(t *testing.T) {
	t.Parallel()
	g, random, now := newLoaded(t, 0), rand.New(rand.NewPCG(1, 1)), time.Now()
	seen := map[Outcome]bool{}
	for range 100 {
		g.sale.State = oneOf(random, sale.StatePublished, sale.StatePublished, sale.StatePublished, sale.StatePaused, sale.StateEnded)
		g.sale.StartsAt, g.sale.EndsAt = now.Add(oneOf(random, -time.Hour, -time.Hour, time.Hour)), now.Add(oneOf(random, 2*time.Hour, 2*time.Hour, -time.Minute))
		g.sale.LimitPerBuyer, g.sale.Withheld = 1+random.IntN(4), oneOf[sale.ItemSet](random, "", "", "01")
		g.sale.Items = []sale.Item{{Stock: sale.Stock{Total: random.IntN(3)}}, {No: 1, Stock: sale.Stock{Total: 2, Held: random.IntN(4)}}}
		g.sale.ClosedAt = now
		g.reload()
		batch, seriesLimit, itemLimits := g.batch(), random.IntN(4), []int{random.IntN(3), 0}
		if batch.MayTake = false; seriesLimit > 0 {
			batch.Series = &SeriesLimit{Units: seriesLimit, Elsewhere: map[string]int{}}
		}
		for buyer := range 40 {
			attempt := g.attempt(strconv.Itoa(buyer), "1", 1+random.IntN(3))
			attempt.Operation, attempt.Request.ItemNo = oneOf(random, Take, Take, Take, Check, Bar), random.IntN(2)
			attempt.ItemLimit = itemLimits[attempt.Request.ItemNo]
			attempt.EarlyStart = oneOf(random, time.Time{}, now.Add(-time.Minute), now.Add(time.Hour/2))
			batch.Attempts = append(batch.Attempts, attempt)
		}

		look := g.look(NoWinners)
		for i, want := range g.outcomes(batch) {
			if seen[want] = true; want == NotTaken {
				want = ""
			}
			require.Equal(t, want, look.Decide(&batch.Attempts[i], seriesLimit), "%+v at %+v", batch.Attempts[i], look)
		}
	}
	assert.Len(t, seen, 11, "every outcome was met")
}

func TestLogHasWinnersOfTheGateTheLedgerAndALoad(t *testing.T) {
	t.Parallel()
	g := newLoaded(t, 5)
	g.win("a, b")
	require.NoError(t, g.Apply(t.Context(), g.page(g.attempt("by a list", "", 1))))
	winners, cursor := g.winnersAfter(NoWinners)
	assert.Equal(t, []string{"a, b", "by a list"}, winners)

	g.win("c")
	winners, cursor = g.winnersAfter(cursor)
	assert.Equal(t, []string{"c"}, winners)

	g.reload(&sale.Order{Claim: g.attempt("expired", "1", 1).Request.Claim(time.Now()), Status: sale.OrderExpired})
	g.assertCutOff(cursor)
	winners, _ = g.winnersAfter(NoWinners)
	assert.Equal(t, []string{"expired"}, winners)
}

func TestLongLogIsReadInPages(t *testing.T) {
	t.Parallel()
	g := newLoaded(t, 2*entriesPerLook)
	for buyer := range entriesPerLook + 1 {
		g.win(strconv.Itoa(buyer))
	}
	first := g.look(NoWinners)
	assert.NotEqual(t, first.Head, first.Reached)
	rest, _ := g.winnersAfter(first.Reached)
	assert.Equal(t, []string{strconv.Itoa(entriesPerLook)}, rest)
}

func TestCursorThatWasRolledBackLeadsNowhere(t *testing.T) {
	t.Parallel()
	g := newLoaded(t, 5)
	g.win("a")
	keys, dumps := g.keys.sale(g.sale.ID), map[string]string{}
	for _, key := range keys.gate(keys.winners()) {
		dumps[key] = clientOf(g.Gates).Dump(t.Context(), key).Val()
	}
	g.win("undone")
	_, cursor := g.winnersAfter(NoWinners)
	for key, dump := range dumps {
		require.NoError(t, clientOf(g.Gates).RestoreReplace(t.Context(), key, time.Hour, dump).Err())
	}

	for _, buyerID := range []string{"in its place", "after it"} {
		g.win(buyerID)
		g.assertCutOff(cursor)
	}
}

func TestWinnerWhomTheLogLacksCutsOffEveryCursor(t *testing.T) {
	t.Parallel()
	g := newLoaded(t, 5)
	g.win("a")
	_, cursor := g.winnersAfter(NoWinners)
	unlogged := g.attempt("through an older release", "1", 1).Request
	require.NoError(t, clientOf(g.Gates).HSet(t.Context(), g.keys.sale(g.sale.ID).orders(), unlogged.OrderID.String(), 1).Err())
	g.win("b")

	g.assertCutOff(cursor)
	g.assertCutOff(NoWinners)
	restarted := g.look(NoWinners).Head
	g.win("c")
	winners, _ := g.winnersAfter(restarted)
	assert.Equal(t, []string{"c"}, winners)
}
