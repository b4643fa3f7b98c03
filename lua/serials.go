package lua

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/google/uuid"
)

var serialsScript = script("serials.lua")

// AnySerial is higher than every serial, and exact as a Lua number.
const AnySerial = 1 << 53

// Serials name the last changes to a sale's members and to the blocks. A gate holds neither of
// those: each process has a copy, and the gate says whether that is new enough.
type Serials struct{ Members, Blocks int64 }

// OutdatedError means that a batch was checked against older members or blocks than these.
type OutdatedError struct{ Serials }

func (OutdatedError) Error() string { return "members or blocks have changed" }

func readOutdated(detail string) error {
	var outdated OutdatedError
	if _, err := fmt.Sscan(detail, &outdated.Members, &outdated.Blocks); err != nil {
		return err
	}
	return outdated
}

// RaiseSerials tells a gate of changes, and gives the time at which it heard. It never lowers a serial or creates a gate.
func (g *Gates) RaiseSerials(ctx context.Context, saleID uuid.UUID, to Serials) (time.Time, error) {
	micros, err := serialsScript.Run(ctx, g.redis, g.keys.sale(saleID).gate(),
		to.Members, to.Blocks, g.keys.channel(), Notice{SaleID: saleID}.text()).Int64()
	return time.UnixMicro(micros), failed("tell the gate of members or blocks", err)
}

// Serials gives those that a gate has heard of, or ErrMissing.
func (g *Gates) Serials(ctx context.Context, saleID uuid.UUID) (Serials, error) {
	values, err := clientOf(g).HMGet(ctx, g.keys.sale(saleID).state(), "generation", "members_serial", "blocks_serial").Result()
	if err == nil && values[0] == nil {
		err = ErrMissing
	}
	if err != nil {
		return Serials{}, failed("read the gate's serials", err)
	}
	number := func(value any) int64 {
		text, _ := value.(string)
		serial, _ := strconv.ParseInt(text, 10, 64)
		return serial
	}
	return Serials{Members: number(values[1]), Blocks: number(values[2])}, nil
}

// addAccess gives a batch's header what only some batches need, each as a list with a value for every attempt.
func addAccess(fields map[string]any, batch *ClaimBatch) {
	if batch.Serials != nil {
		fields["members_serial"], fields["blocks_serial"] = batch.Serials.Members, batch.Serials.Blocks
	}
	var starts []int64
	var tokenGroups []string
	for i := range batch.Attempts {
		attempt := &batch.Attempts[i]
		if !attempt.EarlyStart.IsZero() {
			if starts == nil {
				starts = make([]int64, len(batch.Attempts))
				fields["early_starts"] = starts
			}
			starts[i] = max(attempt.EarlyStart.UnixMicro(), 1)
		}
		if groups := attempt.Request.TokenGroups; groups != 0 {
			if tokenGroups == nil {
				tokenGroups = make([]string, len(batch.Attempts))
				fields["token_groups"] = tokenGroups
			}
			// Lua's numbers cannot hold every set.
			tokenGroups[i] = strconv.FormatInt(int64(groups), 10)
		}
	}
}
