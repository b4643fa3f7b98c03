package lua

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"

	"github.com/doorbuster/doorbuster/internal/sale"
)

var (
	eraseScript   = script("erase.lua")
	eraseOutcomes = map[string]error{"ERASED": nil, "DIVERGED": ErrDiverged}
)

const salesPerPipeline = 250

// EraseBuyer moves the buyer's units in one gate to their pseudonym. After ErrDiverged, only a reload can do that.
func (g *Gates) EraseBuyer(ctx context.Context, saleID uuid.UUID, erasure sale.Erasure, units int) error {
	outcome, err := eraseScript.Run(ctx, g.redis, g.keys.sale(saleID).gate(), erasure.BuyerID, erasure.Pseudonym, units).Text()
	return failed("erase a buyer from a gate", cmp.Or(err, errorOf(outcome, eraseOutcomes)))
}

// ForgetAttempts drops the buyer from the sales' rate counters and logs of winners, and gives those of the sales whose gates still name them.
func (g *Gates) ForgetAttempts(ctx context.Context, saleIDs []uuid.UUID, buyerID string, rate Rate) (stillNamed []uuid.UUID, _ error) {
	for some := range slices.Chunk(saleIDs, salesPerPipeline) {
		pipeline, named := clientOf(g).Pipeline(), make([]*redis.BoolCmd, len(some))
		for i, saleID := range some {
			keys := g.keys.sale(saleID)
			// The newer hash comes first, since it may become the older between the two commands.
			for _, counters := range keys.rate("buyers", rate) {
				pipeline.HDel(ctx, counters, buyerID)
			}
			// A process that has not read all of it turns to Postgres.
			pipeline.Unlink(ctx, keys.winners())
			named[i] = pipeline.HExists(ctx, keys.buyers(), buyerID)
		}
		if _, err := pipeline.Exec(ctx); err != nil {
			return nil, failed("forget a buyer's attempts", err)
		}
		for i, saleID := range some {
			if named[i].Val() {
				stillNamed = append(stillNamed, saleID)
			}
		}
	}
	return stillNamed, nil
}
