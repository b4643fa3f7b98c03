package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"runtime"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/doorbuster/doorbuster/internal/app"
	"github.com/doorbuster/doorbuster/internal/app/settings"
	"github.com/doorbuster/doorbuster/internal/engine/orders"
	"github.com/doorbuster/doorbuster/internal/sale"
	"github.com/doorbuster/doorbuster/lua"
	"github.com/doorbuster/doorbuster/test/e2e/harness"
)

// What is measured below HTTP.
const (
	gateCPU         = "Below HTTP, 20 replicas of 256 callers: Redis CPU per 1,000 refusals, µs"
	gateCapacity    = "Below HTTP: refusals for each second of Redis's CPU"
	gateRate        = "Below HTTP: refusals a second, with the replicas on the same cores"
	gateGrowthRedis = "Below HTTP, ten times the crowd and the winners: Redis CPU per 1,000 refusals, µs"
	gateGrowthTime  = "Below HTTP, ten times the crowd and the winners: time per 1,000 refusals, µs"
	gateGrowthHeap  = "Below HTTP, ten times the crowd and the winners: KiB that a replica keeps for the sale"

	claimScript = "the claim script"
)

const (
	gateReplicas = 20
	gateCrowd    = 200_000
	gateWinners  = 20_000
)

// defaultRates are those of the settings.
var defaultRates = lua.Rates{Buyer: lua.Rate{Attempts: 10, Window: 10 * time.Second}, Address: lua.Rate{Attempts: 300, Window: 10 * time.Second}}

// fleet is replicas in this process, each with its own connections, catalog and sets of winners.
type fleet struct {
	*stage

	replicas []gateReplica
	// lastBuyer makes each attempt's buyer and address new.
	lastBuyer atomic.Uint32
}

type gateReplica struct {
	gates  *lua.Gates
	placer *orders.Placer
}

// gateCost is that of one refusal, in seconds.
type gateCost struct{ redis, wall float64 }

// measureGate has one sale refuse as many buyers as the machine can make.
func measureGate(ctx context.Context, l *lab) error {
	return l.onStage(ctx, doorbuster, 0, func(s *stage) error {
		f, err := s.openFleet(ctx)
		if err != nil {
			return err
		}
		// This also has the replicas touch the memory that all sales share.
		if _, err := f.sellOutAndRefuse(ctx, 1); err != nil {
			return err
		}
		for range l.rounds {
			if err := f.compareWithClaimScript(ctx); err != nil {
				return err
			}
		}
		for range l.rounds {
			if err := errors.Join(f.grow(ctx, usualSize, 1), f.grow(ctx, tenTimes, growth)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *stage) openFleet(ctx context.Context) (*fleet, error) {
	// A worker would spend the cores on settling the winners.
	if err := s.replace(ctx, s.doorbuster, harness.Env{"DOORBUSTER_ROLES": "api"}); err != nil {
		return nil, err
	}
	f, log := &fleet{stage: s}, slog.New(slog.DiscardHandler)
	for range max(2, s.size(gateReplicas)) {
		backend, err := app.OpenBackend(ctx, settings.Postgres{URL: s.env["DATABASE_URL"], Pool: 2}, settings.Redis{URL: s.env["REDIS_URL"], Pool: 4}, log)
		if err != nil {
			return nil, err
		}
		s.atClose(backend.Close)
		process, err := app.NewProcess(ctx, app.Config{
			Backend: backend, Settings: &settings.Serve{RateBuyer: defaultRates.Buyer, RateIP: defaultRates.Address}, Log: log,
		})
		if err != nil {
			return nil, err
		}
		f.replicas = append(f.replicas, gateReplica{backend.Gates, process.Engine.Placer})
	}
	return f, nil
}

func (f *fleet) compareWithClaimScript(ctx context.Context) error {
	for _, contender := range []struct {
		series string
		count  int
		refuse func(context.Context, int) error
	}{
		// About as many seconds each.
		{claimScript, f.size(gateCrowd / 2), func(ctx context.Context, count int) error { return f.claim(ctx, count, lua.SoldOut) }},
		{doorbuster, f.size(2 * gateCrowd), f.refuse},
	} {
		if err := f.refuse(ctx, f.size(warmingRequests)); err != nil {
			return err
		}
		cost, err := f.timed(ctx, contender.count, contender.refuse)
		if err != nil {
			return inSeries(contender.series, err)
		}
		f.figures.add(gateCPU, contender.series, cost.redis*1e9)
		f.figures.add(gateCapacity, contender.series, 1/cost.redis)
		f.figures.add(gateRate, contender.series, 1/cost.wall)
	}
	return nil
}

func (f *fleet) grow(ctx context.Context, series string, factor int) error {
	before := liveHeap()
	cost, err := f.sellOutAndRefuse(ctx, factor)
	if err == nil {
		f.figures.add(gateGrowthRedis, series, cost.redis*1e9)
		f.figures.add(gateGrowthTime, series, cost.wall*1e9)
		f.figures.add(gateGrowthHeap, series, (liveHeap()-before)/1024/float64(len(f.replicas)))
	}
	return err
}

func liveHeap() float64 {
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// sellOutAndRefuse makes a new sale. Each replica's reading of all its winners counts towards the refusals.
func (f *fleet) sellOutAndRefuse(ctx context.Context, factor int) (gateCost, error) {
	stock := factor * f.size(gateWinners)
	if err := f.publish(ctx, stock, nil); err != nil {
		return gateCost{}, err
	}
	if err := f.claim(ctx, stock, lua.Won); err != nil {
		return gateCost{}, err
	}
	return f.timed(ctx, factor*f.size(gateCrowd), f.refuse)
}

func (f *fleet) timed(ctx context.Context, count int, refuse func(context.Context, int) error) (gateCost, error) {
	cpuBefore, started := f.redisCPU(ctx), time.Now()
	err := refuse(ctx, count)
	return gateCost{wall: time.Since(started).Seconds() / float64(count), redis: (f.redisCPU(ctx) - cpuBefore).Seconds() / float64(count)}, err
}

func (f *fleet) newBuyer() (id string, address netip.Addr) {
	no := f.lastBuyer.Add(1)
	var bytes [4]byte
	binary.BigEndian.PutUint32(bytes[:], no)
	return string(strconv.AppendUint(append(make([]byte, 0, 16), "buyer-"...), uint64(no), 10)), netip.AddrFrom4(bytes)
}

// refuse has each replica answer so many callers at once that no batch is larger than the claim script's.
func (f *fleet) refuse(ctx context.Context, count int) error {
	var left atomic.Int64
	left.Store(int64(count))
	input := sale.OrderInput{SaleID: f.saleID, SKU: sku, Quantity: 1, IdempotencyKey: uuid.NewString()}
	var callers errgroup.Group
	for caller := range lua.MaxAttempts * len(f.replicas) {
		callers.Go(func() error {
			placer, buyer := f.replicas[caller%len(f.replicas)].placer, &sale.Viewer{Role: sale.RoleBuyer}
			for left.Add(-1) >= 0 {
				var from netip.Addr
				buyer.ID, from = f.newBuyer()
				_, err := placer.Place(ctx, buyer, from, input)
				if refusal, _ := errors.AsType[sale.Refusal](err); refusal.Code != sale.SoldOut {
					return errors.Join(errors.New("an attempt did not hear SOLD_OUT"), err)
				}
			}
			return nil
		})
	}
	return callers.Wait()
}

// claim has each replica call the claim script with full batches, and nothing of Doorbuster's around it.
func (f *fleet) claim(ctx context.Context, count int, want lua.Outcome) error {
	var left atomic.Int64
	left.Store(int64(count))
	of := &sale.Sale{Ref: sale.Ref{ID: uuid.MustParse(f.saleID)}}
	var replicas errgroup.Group
	for _, replica := range f.replicas {
		replicas.Go(func() error {
			for {
				size := min(lua.MaxAttempts, left.Add(-lua.MaxAttempts)+lua.MaxAttempts)
				if size <= 0 {
					return nil
				}
				batch := lua.ClaimBatch{SaleID: of.ID, Rates: defaultRates, MayTake: true}
				for range size {
					buyerID, from := f.newBuyer()
					request := sale.Request{OrderID: of.OrderID(buyerID, "key"), SaleID: of.ID, BuyerID: buyerID, Quantity: 1}
					batch.Attempts = append(batch.Attempts, lua.Attempt{Operation: lua.Take, Request: request, Address: from})
				}
				verdicts, _, err := replica.gates.Claim(ctx, batch)
				for _, verdict := range verdicts {
					if verdict.Outcome != want {
						return fmt.Errorf("the gate answered %s, not %s", verdict.Outcome, want)
					}
				}
				if err != nil {
					return err
				}
			}
		})
	}
	return replicas.Wait()
}
