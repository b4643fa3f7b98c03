// Package live pushes changes to subscribers.
//
// Pub/sub loses messages, so a notice only says what to read again. A process reads each watched
// thing once, however many watch it, and every few seconds reads again all that may have changed. Each
// subscriber has a slot for the latest value, so a slow one holds up nobody.
package live

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/doorbuster/doorbuster/internal/batch"
	"github.com/doorbuster/doorbuster/internal/failure"
	"github.com/doorbuster/doorbuster/internal/park"
	"github.com/doorbuster/doorbuster/internal/sale"
)

const (
	rereadInterval = 3 * time.Second
	readTimeout    = 3 * time.Second
	keysPerRead    = 1000
	// A pause is at least restFactor times as long as the reading before it, up to maxRest. Readings
	// slow down when the processor or a store is short, and watchers then make way for buyers.
	restFactor = 10
	maxRest    = 500 * time.Millisecond
)

// Source tells a Hub how to treat one kind of thing.
type Source[K comparable, V any] struct {
	// Read gives the current values of those ids that it can read, and why it could not read the others.
	Read func(context.Context, []K) (map[K]V, error)
	// Newer reports whether a subscriber who has last should be sent next.
	Newer func(next, last V) bool
	// Marks, if set, gives for each id a text that changes whenever its value does, at much less cost than Read.
	// An id whose mark is the same as at the last round is not read again. An empty mark is never the same.
	Marks func(context.Context, []K) ([]string, error)
	// ChangesIn, if set, says how soon the value will change by the clock alone.
	ChangesIn func(V) (time.Duration, bool)
	// Group, if set, gives a second id whose change may change this one.
	Group func(K) K
	// Pause, if set, says how long to let changes pile up after reading so many values and sending so many.
	Pause func(read, sent int) time.Duration
	// Sent, if set, hears of each value that subscribers were given, and when its reading began. It must not block.
	Sent func(value V, since time.Time)
}

// Hub fans out the changes to one kind of thing.
type Hub[K comparable, V any] struct {
	source Source[K, V]
	log    *slog.Logger
	wake   chan struct{}

	mu     sync.Mutex
	topics map[K]*topic[V]
	stale  map[K]bool
}

type topic[V any] struct {
	subscribers map[*subscriber[V]]struct{}
	alarm       *time.Timer
	// mark was read before the value last was. It is empty if that reading failed.
	mark string
}

type subscriber[V any] struct {
	slot    chan V
	wake    func()
	last    V
	started bool
}

// NewHub makes a Hub. It sends nothing but first values until Run is called.
func NewHub[K comparable, V any](source Source[K, V], log *slog.Logger) *Hub[K, V] {
	return &Hub[K, V]{source: source, log: log, wake: make(chan struct{}, 1), topics: map[K]*topic[V]{}, stale: map[K]bool{}}
}

// Subscribe gives the current value and then each newer one, until ctx ends. It calls current only
// once it is subscribed, so no change falls between the two.
func (h *Hub[K, V]) Subscribe(ctx context.Context, id K, current func() (V, error)) (<-chan V, error) {
	joined := &subscriber[V]{slot: make(chan V, 1)}
	joined.wake = park.Attach(ctx, func() bool { return len(joined.slot) > 0 || ctx.Err() != nil })
	watched := h.join(id, joined)
	since := time.Now()
	first, err := h.waitOutOutage(ctx, current)
	if err != nil {
		h.leave(id, joined)
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.offer(joined, first) {
		h.setAlarm(id, watched, first)
		h.noteSent(first, since)
	}
	context.AfterFunc(ctx, func() { h.leave(id, joined) })
	return joined.slot, nil
}

// waitOutOutage keeps a new subscription open, because clients do not retry one that has ended.
func (h *Hub[K, V]) waitOutOutage(ctx context.Context, read func() (V, error)) (V, error) {
	for {
		value, err := read()
		if !sale.IsUnavailable(err) {
			return value, err
		}
		h.report(ctx, err)
		select {
		case <-time.After(time.Second + rand.N(time.Second)):
		case <-ctx.Done():
			return value, err
		}
	}
}

func (h *Hub[K, V]) join(id K, joined *subscriber[V]) *topic[V] {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.topics[id] == nil {
		h.topics[id] = &topic[V]{subscribers: map[*subscriber[V]]struct{}{}}
	}
	h.topics[id].subscribers[joined] = struct{}{}
	return h.topics[id]
}

func (h *Hub[K, V]) leave(id K, left *subscriber[V]) {
	h.mu.Lock()
	defer h.mu.Unlock()
	left.wake()
	watched := h.topics[id]
	delete(watched.subscribers, left)
	if len(watched.subscribers) == 0 {
		if watched.alarm != nil {
			watched.alarm.Stop()
		}
		delete(h.topics, id)
	}
}

// Changed has the hub read these ids again, if anyone watches them.
func (h *Hub[K, V]) Changed(ids ...K) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, id := range ids {
		if h.topics[id] != nil || (h.source.Group != nil && len(h.topics) > 0) {
			h.stale[id] = true
		}
	}
	if len(h.stale) > 0 {
		select {
		case h.wake <- struct{}{}:
		default:
		}
	}
}

// Offer sends a value that the caller has at hand to those for whom it is newer. since is when the caller got it.
func (h *Hub[K, V]) Offer(id K, value V, since time.Time) (sent int) {
	if sent = h.send(id, value); sent > 0 {
		h.noteSent(value, since)
	}
	return sent
}

// AllChanged has the hub read everything that is watched.
func (h *Hub[K, V]) AllChanged() { h.Changed(h.watchedIDs()...) }

func (h *Hub[K, V]) watchedIDs() []K {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Keys(h.topics))
}

// mayHaveChanged finds the ids whose notices may have been lost.
func (h *Hub[K, V]) mayHaveChanged(ctx context.Context) []K {
	ids := h.watchedIDs()
	if h.source.Marks == nil || len(ids) == 0 {
		return ids
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	marks, err := h.source.Marks(ctx, ids)
	if err != nil {
		h.report(ctx, err)
		return ids
	}
	var moved []K
	for i, id := range ids {
		if h.swapMark(id, marks[i]) != marks[i] || marks[i] == "" {
			moved = append(moved, id)
		}
	}
	return moved
}

func (h *Hub[K, V]) swapMark(id K, mark string) (last string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if watched := h.topics[id]; watched != nil {
		last, watched.mark = watched.mark, mark
	}
	return last
}

// Run reads and sends until ctx ends. What cannot be read now is read at the next round.
func (h *Hub[K, V]) Run(ctx context.Context) {
	for reread := time.Tick(rereadInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-reread:
			h.Changed(h.mayHaveChanged(ctx)...)
		case <-h.wake:
			started := time.Now()
			if read, sent := h.refresh(ctx); h.source.Pause != nil {
				rest := min(restFactor*time.Since(started), maxRest)
				select {
				case <-time.After(max(h.source.Pause(read, sent), rest)):
				case <-ctx.Done():
				}
			}
		}
	}
}

func (h *Hub[K, V]) takeStale() (ids []K) {
	h.mu.Lock()
	defer h.mu.Unlock()
	defer clear(h.stale)
	if h.source.Group == nil {
		return slices.Collect(maps.Keys(h.stale))
	}
	for id := range h.topics {
		if h.stale[id] || h.stale[h.source.Group(id)] {
			ids = append(ids, id)
		}
	}
	return ids
}

func (h *Hub[K, V]) refresh(ctx context.Context) (read, sent int) {
	ids := h.takeStale()
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	for some := range slices.Chunk(ids, keysPerRead) {
		_, errs := batch.Isolate(ctx, some, func(ids []K) ([]struct{}, error) {
			since := time.Now()
			values, err := h.source.Read(ctx, ids)
			for id, value := range values {
				sent += h.Offer(id, value, since)
			}
			return nil, err
		})
		for i, err := range errs {
			if err != nil {
				h.swapMark(some[i], "")
			}
		}
		h.report(ctx, cmp.Or(errs...))
	}
	return len(ids), sent
}

func (h *Hub[K, V]) report(ctx context.Context, err error) {
	failure.Report(ctx, h.log, failure.Subscription, "subscribers not updated yet", err)
}

func (h *Hub[K, V]) send(id K, value V) (sent int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	watched := h.topics[id]
	if watched == nil {
		return 0
	}
	h.setAlarm(id, watched, value)
	for to := range watched.subscribers {
		if h.offer(to, value) {
			sent++
		}
	}
	return sent
}

func (h *Hub[K, V]) noteSent(value V, since time.Time) {
	if h.source.Sent != nil {
		h.source.Sent(value, since)
	}
}

// offer never blocks: the hub's lock makes this the slot's only writer.
func (h *Hub[K, V]) offer(to *subscriber[V], value V) bool {
	if to.started && !h.source.Newer(value, to.last) {
		return false
	}
	to.last, to.started = value, true
	select {
	case <-to.slot:
	default:
	}
	to.slot <- value
	to.wake()
	return true
}

func (h *Hub[K, V]) setAlarm(id K, watched *topic[V], value V) {
	if h.source.ChangesIn == nil {
		return
	}
	if wait, will := h.source.ChangesIn(value); will && watched.alarm == nil {
		watched.alarm = time.AfterFunc(wait, func() { h.Changed(id) })
	} else if will {
		watched.alarm.Reset(wait)
	}
}
