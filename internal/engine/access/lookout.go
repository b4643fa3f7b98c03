package access

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/doorbuster/doorbuster/db"
	"github.com/doorbuster/doorbuster/internal/batch"
	"github.com/doorbuster/doorbuster/internal/commit"
	"github.com/doorbuster/doorbuster/internal/engine/catalog"
	"github.com/doorbuster/doorbuster/internal/failure"
	"github.com/doorbuster/doorbuster/lua"
)

const (
	// lookingSeconds is how long after a refusal attempts try a look first. While all win, it would only delay them.
	lookingSeconds = 2
	// A process reads a sale's winners from Postgres for at most one part in readRest of the time. Every sale
	// through an older release calls for another reading.
	readRest        = 20
	readTimeout     = time.Minute
	failedReadPause = time.Second
)

// lookout looks at gates for all the attempts that are waiting, and keeps each sale's set of winners.
type lookout struct {
	store   *db.Store
	gates   *lua.Gates
	catalog *catalog.Catalog
	syncer  *commit.Syncer
	log     *slog.Logger

	// watches maps a sale's id to its *watch.
	watches sync.Map
	// looks give nil if the claim script must decide.
	looks *batch.Shared[*watch, *sight]
}

// watch is what a process keeps of one sale between looks.
type watch struct {
	saleID uuid.UUID
	// These are in Unix seconds.
	usedAt, refusedAt atomic.Int64
	// These are in Unix nanoseconds.
	blindUntil, nextRead atomic.Int64
	// read is a set that has come from Postgres, for the next look to take.
	read atomic.Pointer[winners]

	// winners belongs to the one look that is running.
	winners winners
}

// sight is a look, with a set that has everyone who had won by then.
type sight struct {
	*lua.Look

	winners filter
}

func newLookout(store *db.Store, gates *lua.Gates, sales *catalog.Catalog, syncer *commit.Syncer, log *slog.Logger) *lookout {
	l := &lookout{store: store, gates: gates, catalog: sales, syncer: syncer, log: log}
	l.looks = batch.NewSpaced(batch.RedisSpacing, attemptLimits.Timeout, l.look)
	return l
}

// watch gives a sale's watch. Making one drops those that nobody has used for a while.
func (l *lookout) watch(saleID uuid.UUID, now time.Time) *watch {
	found, known := l.watches.Load(saleID)
	if !known {
		l.watches.Range(func(id, old any) bool {
			if now.Sub(time.Unix(old.(*watch).usedAt.Load(), 0)) > keptUnused {
				l.watches.Delete(id)
			}
			return true
		})
		made := &watch{saleID: saleID, winners: winners{cursor: lua.NoWinners}}
		made.usedAt.Store(now.Unix())
		found, _ = l.watches.LoadOrStore(saleID, made)
	}
	w := found.(*watch)
	raise(&w.usedAt, now.Unix())
	return w
}

// raise seldom writes, so that the cores can share the value.
func raise(value *atomic.Int64, to int64) {
	if value.Load() < to {
		value.Store(to)
	}
}

func (w *watch) noteRefusal(now time.Time) { raise(&w.refusedAt, now.Unix()) }

func (w *watch) isWorthALook(now time.Time) bool {
	return now.Unix()-w.refusedAt.Load() <= lookingSeconds && !w.isBlind(now)
}

// isBlind is true while the winners are not known.
func (w *watch) isBlind(now time.Time) bool { return now.UnixNano() < w.blindUntil.Load() }

// look leaves a gate that is missing or behind to the claim script's caller, who mends it.
func (l *lookout) look(ctx context.Context, w *watch) (*sight, error) {
	of, err := l.catalog.Sale(ctx, w.saleID)
	if of == nil || w.isBlind(time.Now()) {
		return nil, err
	}
	if read := w.read.Swap(nil); read != nil {
		w.winners = *read
	}
	leastProgress := l.syncer.LeastProgress(w.saleID)
	for {
		from := w.winners.cursor
		look, err := l.gates.Look(ctx, w.saleID, len(of.Items), from)
		switch {
		case errors.Is(err, lua.ErrMissing):
			return nil, nil
		case err != nil || look.CatchingUp || look.Progress < leastProgress:
			return nil, err
		}
		l.syncer.NoteProgress(w.saleID, look.Progress)

		isCutOff := look.Reached == from && from != look.Head
		switch {
		case isCutOff && from == lua.NoWinners:
			l.startReading(ctx, w, look)
			return nil, nil
		case isCutOff || w.winners.isOutgrown(look):
			w.winners = winners{cursor: lua.NoWinners}
			continue
		}
		if w.winners.follow(look); look.Reached != look.Head {
			return nil, nil
		}
		return &sight{look, w.winners.filter}, nil
	}
}

// startReading finds the winners that the log lacks. Until it has, the claim script decides every attempt.
func (l *lookout) startReading(ctx context.Context, w *watch, look *lua.Look) {
	if next := w.nextRead.Load(); time.Now().UnixNano() < next {
		w.blindUntil.Store(next)
		return
	}
	w.blindUntil.Store(math.MaxInt64)
	go func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readTimeout)
		defer cancel()
		started, read := time.Now(), newWinners(look)
		if err := failure.Catch(func() error { return l.readWinners(ctx, w.saleID, read.filter) }); err != nil {
			failure.Report(ctx, l.log, failure.Background, "winners not read yet", err, "sale_id", w.saleID)
			w.blindUntil.Store(time.Now().Add(failedReadPause).UnixNano())
			return
		}
		w.nextRead.Store(started.Add(readRest * time.Since(started)).UnixNano())
		w.read.Store(&read)
		w.blindUntil.Store(0)
	}()
}

// readWinners misses nobody who had won before it began, since a claim leaves the gate only once Postgres has its order.
func (l *lookout) readWinners(ctx context.Context, saleID uuid.UUID, into filter) error {
	gate, err := l.gates.Inspect(ctx, saleID, lua.AllClaims)
	if err != nil {
		return err
	}
	for i := range gate.Claims {
		into.add(hashOf(gate.Claims[i].BuyerID))
	}
	return l.store.EachOrdersBuyer(ctx, saleID, func(buyerID string) { into.add(hashOf(buyerID)) })
}
