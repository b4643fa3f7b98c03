package lua

import (
	"context"
	"errors"
	"strconv"

	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"
)

// SeriesLimit is what a gate is told of its sale's series, with each batch. The other sales' gates may be on other nodes.
type SeriesLimit struct {
	Units int `json:"limit"`
	// Elsewhere has the units of the batch's buyers that this gate does not count. It must not be nil.
	Elsewhere map[string]int `json:"elsewhere"`
}

// UnitsOf reads what each of some buyers has in a sale's claims, holds and paid orders.
func (g *Gates) UnitsOf(ctx context.Context, saleID uuid.UUID, buyerIDs []string) ([]int, error) {
	keys, trip := g.keys.sale(saleID), clientOf(g).Pipeline()
	// Only a gate that is loaded in full has a generation, and a hash without its empty field has been lost.
	generation := trip.HGet(ctx, keys.state(), "generation")
	counts := trip.HMGet(ctx, keys.buyers(), append([]string{""}, buyerIDs...)...)
	if _, err := trip.Exec(ctx); err != nil && !errors.Is(err, redis.Nil) {
		return nil, failed("read buyers' units", err)
	}
	if generation.Val() == "" || len(counts.Val()) == 0 || counts.Val()[0] == nil {
		return nil, failed("read buyers' units", ErrMissing)
	}
	units := make([]int, len(buyerIDs))
	for i, count := range counts.Val()[1:] {
		if text, has := count.(string); has {
			units[i], _ = strconv.Atoi(text)
		}
	}
	return units, nil
}
