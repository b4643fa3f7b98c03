package lua

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"

	"github.com/doorbuster/doorbuster/internal/sale"
)

var pulseScript = script("pulse.lua")

// PulseSeconds is how far back a pulse can be read.
const PulseSeconds = 3600

// pulseKeepSeconds allows for a chart whose first step starts early.
const pulseKeepSeconds = PulseSeconds + 60

// Counts are the attempts that one process answered in one second, by outcome.
type Counts struct {
	// Serial rises with each Counts that a process makes.
	Serial   int64          `json:"serial"`
	Second   int64          `json:"second"`
	Attempts map[string]int `json:"attempts"`
}

// Beat is one second of a sale, over all processes. Seconds in which nothing happened have none.
type Beat struct {
	Second   int64
	Attempts map[string]int
	// Stock is that of all items together, without the free units of stopped ones. It is nil if it was not noted.
	Stock *sale.Stock
}

// AddToPulse adds the counts that it has not added before, which must be in the order of their
// serials, and notes the gate's stock as that of the given Unix second. The gate does not know which items
// are stopped, so their numbers are given.
func (g *Gates) AddToPulse(ctx context.Context, saleID uuid.UUID, second int64, stopped []int, counts []Counts) error {
	keys := g.keys.sale(saleID)
	// Lua cannot loop over a null.
	arguments := header(map[string]any{
		"second": second, "keep_seconds": pulseKeepSeconds, "stopped": append([]int{}, stopped...), "counts": append([]Counts{}, counts...),
	})
	err := pulseScript.Run(ctx, g.redis, keys.gate(keys.pulse(), keys.pulseSerial(g.processID)), arguments).Err()
	return failed("add to the pulse", err)
}

// Pulse reads a sale's beats from a Unix second on, and the last one before it, oldest first.
func (g *Gates) Pulse(ctx context.Context, saleID uuid.UUID, from int64) ([]Beat, error) {
	key, start := g.keys.sale(saleID).pulse(), strconv.FormatInt(from, 10)
	reads := clientOf(g).Pipeline()
	before := reads.ZRangeArgs(ctx, redis.ZRangeArgs{Key: key, ByScore: true, Rev: true, Start: "(" + start, Stop: "-inf", Count: 1})
	since := reads.ZRangeArgs(ctx, redis.ZRangeArgs{Key: key, ByScore: true, Start: start, Stop: "+inf"})
	if _, err := reads.Exec(ctx); err != nil {
		return nil, failed("read the pulse", err)
	}
	members := slices.Concat(before.Val(), since.Val())
	beats := make([]Beat, len(members))
	for i, member := range members {
		if err := json.Unmarshal([]byte(member), &beats[i]); err != nil {
			return nil, fmt.Errorf("read the pulse: %w", err)
		}
	}
	return beats, nil
}
