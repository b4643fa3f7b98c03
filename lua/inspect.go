package lua

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"

	"github.com/doorbuster/doorbuster/internal/sale"
)

var inspectScript = script("inspect.lua")

// How many pending claims Inspect reads, besides any positive number.
const (
	NoClaims  = 0
	AllClaims = -1
)

const (
	scanPage = 1000
	// gatesPerTrip bounds how long InspectAll keeps Redis from the crowd.
	gatesPerTrip = 100
)

// Gate is a gate as it stood at one instant.
type Gate struct {
	// Generation is new with every load.
	Generation string
	Head       sale.Head
	CatchingUp bool
	Terms      sale.Terms
	// Stocks count pending claims as held. More may be held than the total, until Postgres fails the excess.
	Stocks []sale.Stock
	Claims []sale.Claim
	// HasAllClaims is false if Claims is only a sample.
	HasAllClaims bool
}

// Standing gives the gate as visitors should see it.
func (g *Gate) Standing() *sale.Standing {
	stocks := make([]sale.Stock, len(g.Stocks))
	for no, stock := range g.Stocks {
		stock.Held = min(stock.Held, stock.Total-stock.Paid)
		stocks[no] = stock
	}
	return &sale.Standing{Terms: g.Terms, Sequence: g.Head.Sequence, Stocks: stocks}
}

// Inspect reads a gate and up to about maxClaims of its pending claims.
func (g *Gates) Inspect(ctx context.Context, saleID uuid.UUID, maxClaims int) (*Gate, error) {
	return parseInspection(saleID, inspectScript.Run(ctx, g.redis, g.keys.sale(saleID).gate(), maxClaims))
}

// Inspection is what Inspect gives for one sale.
type Inspection struct {
	Gate *Gate
	Err  error
}

// InspectAll is Inspect for many sales, in few round trips. Each can fail alone: in a cluster, the next
// may be on a node that works.
func (g *Gates) InspectAll(ctx context.Context, saleIDs []uuid.UUID, maxClaims int) map[uuid.UUID]Inspection {
	found := make(map[uuid.UUID]Inspection, len(saleIDs))
	for ids := range slices.Chunk(saleIDs, gatesPerTrip) {
		pipeline, replies := clientOf(g).Pipeline(), make([]*redis.Cmd, len(ids))
		for i, id := range ids {
			replies[i] = inspectScript.EvalSha(ctx, pipeline, g.keys.sale(id).gate(), maxClaims)
		}
		_, tripErr := pipeline.Exec(ctx)
		for i, id := range ids {
			var one Inspection
			switch reply := replies[i]; {
			case redis.HasErrorPrefix(reply.Err(), "NOSCRIPT"):
				one.Gate, one.Err = g.Inspect(ctx, id, maxClaims)
			case reply.Err() == nil && reply.Val() == nil:
				// It was never sent.
				one.Err = failed("inspect the gate", tripErr)
			default:
				one.Gate, one.Err = parseInspection(id, reply)
			}
			found[id] = one
		}
	}
	return found
}

func parseInspection(saleID uuid.UUID, answer *redis.Cmd) (*Gate, error) {
	reply, err := answer.Slice()
	if errors.Is(err, redis.Nil) {
		err = ErrMissing
	}
	if err != nil {
		return nil, failed("inspect the gate", err)
	}
	gate := parseGate(pairs(reply[0]))
	gate.HasAllClaims = reply[2] == int64(1)
	for field, value := range pairs(reply[1]) {
		if orderID, ok := sale.ParseID(field); ok {
			// A claim that cannot be read is listed all the same. Postgres then rejects it, and it is dropped.
			claim, _ := parseClaim(saleID, orderID, value)
			gate.Claims = append(gate.Claims, claim)
		}
	}
	return gate, nil
}

func pairs(reply any) map[string]string {
	flat, _ := reply.([]any)
	fields := make(map[string]string, len(flat)/2)
	for i := 0; i+1 < len(flat); i += 2 {
		field, _ := flat[i].(string)
		fields[field], _ = flat[i+1].(string)
	}
	return fields
}

func parseGate(state map[string]string) *Gate {
	number := func(field string) int64 {
		value, _ := strconv.ParseInt(state[field], 10, 64)
		return value
	}
	gate := &Gate{
		Generation: state["generation"],
		Head:       sale.Head{Sequence: int(number("sequence")), Token: number("token")},
		CatchingUp: number("sequence") < number("catching_up_to"),
		Terms: sale.Terms{
			Version: int(number("settings_version")), State: sale.State(state["state"]), LimitPerBuyer: int(number("limit")),
			StartsAt: time.UnixMicro(number("starts_at")), EndsAt: time.UnixMicro(number("ends_at")), Withheld: sale.ItemSet(state["withheld"]),
			EditNo: int(number("edit_no")), HasItemLimits: number("counts_items") == 1,
		},
	}
	for no := "0"; state["total:"+no] != ""; no = strconv.Itoa(len(gate.Stocks)) {
		total, available, paid := int(number("total:"+no)), int(number("available:"+no)), int(number("paid:"+no))
		gate.Stocks = append(gate.Stocks, sale.Stock{Total: total, Held: total - available - paid, Paid: paid})
	}
	return gate
}

// BuyerUnits reads each buyer's units in pages, and those of each item if the gate counts them. Those
// that change meanwhile may be old or new.
func (g *Gates) BuyerUnits(ctx context.Context, saleID uuid.UUID) (map[string]int, map[sale.BuyerItem]int, error) {
	units, err := g.scanCounts(ctx, g.keys.sale(saleID).buyers())
	byItem := map[sale.BuyerItem]int{}
	for field, count := range units {
		if item, buyerID, ofItem := strings.Cut(field, "\x00"); ofItem {
			no, _ := strconv.Atoi(item)
			byItem[sale.BuyerItem{BuyerID: buyerID, ItemNo: no}] = count
			delete(units, field)
		}
	}
	return units, byItem, err
}

// WonOrders reads the ids of the orders that the gate would replay, in pages.
func (g *Gates) WonOrders(ctx context.Context, saleID uuid.UUID) (map[string]int, error) {
	return g.scanCounts(ctx, g.keys.sale(saleID).orders())
}

func (g *Gates) scanCounts(ctx context.Context, key string) (map[string]int, error) {
	counts := map[string]int{}
	for cursor := uint64(0); ; {
		flat, next, err := clientOf(g).HScan(ctx, key, cursor, "", scanPage).Result()
		for pair := range slices.Chunk(flat, 2) {
			counts[pair[0]], _ = strconv.Atoi(pair[1])
		}
		if cursor = next; err != nil || cursor == 0 {
			delete(counts, "")
			return counts, failed("scan the gate", err)
		}
	}
}
