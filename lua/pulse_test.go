package lua

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doorbuster/doorbuster/internal/sale"
)

func TestPulseCountsNothingTwiceAndKeepsAnHour(t *testing.T) {
	t.Parallel()
	const start = 1_900_000_000
	g := newLoaded(t, 5)
	other := &Gates{redis: g.redis, keys: g.keys, processID: "other"}
	add := func(by *Gates, second int64, counts ...Counts) {
		require.NoError(t, by.AddToPulse(t.Context(), g.sale.ID, second, nil, counts))
	}
	read := func(from int64) []Beat {
		beats, err := g.Pulse(t.Context(), g.sale.ID, from)
		require.NoError(t, err)
		return beats
	}
	first := Counts{Serial: 1, Second: start, Attempts: map[string]int{"WON": 1, "SOLD_OUT": 2}}

	add(g.Gates, start, first)
	add(other, start, first)
	g.outcomes(g.batch(g.attempt("ann", "key", 2)))
	add(g.Gates, start+9, first, Counts{Serial: 2, Second: start + 1, Attempts: map[string]int{"PAUSED": 3}})

	beats := []Beat{
		{Second: start, Attempts: map[string]int{"WON": 2, "SOLD_OUT": 4}, Stock: &sale.Stock{Total: 5}},
		{Second: start + 1, Attempts: map[string]int{"PAUSED": 3}},
		{Second: start + 9, Stock: &sale.Stock{Total: 5, Held: 2}},
	}
	assert.Equal(t, beats, read(start))
	assert.Equal(t, beats[2:], read(start+20), "the last beat before the time asked for has its stock")

	add(g.Gates, start+2*PulseSeconds)
	assert.Equal(t, []Beat{beats[2], {Second: start + 2*PulseSeconds, Stock: beats[2].Stock}}, read(0))
	keys := g.keys.sale(g.sale.ID)
	for _, key := range []string{keys.pulse(), keys.pulseSerial(g.processID)} {
		assert.Positive(t, clientOf(g.Gates).TTL(t.Context(), key).Val(), key)
	}
}
