// Package batch merges concurrent calls into few: a call runs at once if its key is
// idle, and otherwise joins the next batch. A lone call is never delayed, and a crowd shares round trips.
package batch

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"github.com/doorbuster/doorbuster/internal/sale"
)

// ErrFull means that too many calls are waiting already. The call was not run.
var ErrFull = sale.Unavailable(errors.New("too many calls are waiting"))

// Limits bound a Batcher, for each key.
type Limits struct {
	// Size is the most calls in one batch.
	Size int
	// Backlog is the most batches that wait behind the running one.
	Backlog int
	// Timeout counts from the first call of a batch, so waiting uses it up too.
	Timeout time.Duration
	// Spacing is the time from the start of a batch to that of a small one which has had to wait for it. Without
	// it batches stay small, and a modest crowd costs as many round trips as the machine can make.
	Spacing time.Duration
}

// The spacings for a call to Redis, a read of Postgres and a change to a sale. Each is ten times, or more, what one takes.
const (
	RedisSpacing  = 2 * time.Millisecond
	ReadSpacing   = 20 * time.Millisecond
	ChangeSpacing = 40 * time.Millisecond
)

// enoughCalls share a round trip so well that they wait for no more.
const enoughCalls = 64

// Batcher runs one batch at a time for each key. A call's batch always starts after the call was
// made, so a batched read sees every write that preceded it.
type Batcher[K comparable, In, Out any] struct {
	limits Limits
	run    func(context.Context, K, []In) ([]Out, error)

	mu sync.Mutex
	// waiting has a key for as long as a goroutine works for it.
	waiting map[K][]*batch[In, Out]
	// started is when each key's running batch began.
	started map[K]time.Time
}

type batch[In, Out any] struct {
	deadline time.Time
	inputs   []In
	outputs  []Out
	// errs is nil if no call failed.
	errs []error
	// hasEnough is closed at enoughCalls, or when the batch is full.
	hasEnough, done chan struct{}
}

// New makes a Batcher. run returns one output for each input, or an error for them all. After a panic or
// a damaged row it is called again with fewer inputs, as Isolate describes.
func New[K comparable, In, Out any](limits Limits, run func(context.Context, K, []In) ([]Out, error)) *Batcher[K, In, Out] {
	return &Batcher[K, In, Out]{limits: limits, run: run, waiting: map[K][]*batch[In, Out]{}, started: map[K]time.Time{}}
}

// Do runs input in a batch. If ctx ends first, Do returns and the batch still runs.
func (b *Batcher[K, In, Out]) Do(ctx context.Context, key K, input In) (output Out, err error) {
	joined, place := b.join(key, input)
	if joined == nil {
		return output, ErrFull
	}
	if ctx.Done() == nil {
		// This costs half of what a select does.
		<-joined.done
	} else {
		select {
		case <-ctx.Done():
			return output, ctx.Err()
		case <-joined.done:
		}
	}
	if joined.errs != nil && joined.errs[place] != nil {
		return output, joined.errs[place]
	}
	return joined.outputs[place], nil
}

// Load tells how long the key's running batch has taken so far, and how many wait behind it.
func (b *Batcher[K, In, Out]) Load(key K) (running time.Duration, backlog int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if started, working := b.started[key]; working {
		running = time.Since(started)
	}
	return running, len(b.waiting[key])
}

func (b *Batcher[K, In, Out]) join(key K, input In) (*batch[In, Out], int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	queue, working := b.waiting[key]
	if len(queue) == 0 || len(queue[len(queue)-1].inputs) == b.limits.Size {
		if len(queue) == b.limits.Backlog {
			return nil, 0
		}
		queue = append(queue, &batch[In, Out]{
			deadline: time.Now().Add(b.limits.Timeout), hasEnough: make(chan struct{}), done: make(chan struct{}),
		})
		b.waiting[key] = queue
	}
	if !working {
		go b.work(key)
	}
	last := queue[len(queue)-1]
	if last.inputs = append(last.inputs, input); len(last.inputs) == min(enoughCalls, b.limits.Size) {
		close(last.hasEnough)
	}
	return last, len(last.inputs) - 1
}

func (b *Batcher[K, In, Out]) work(key K) {
	for next := b.take(key); next != nil; next = b.take(key) {
		started := time.Now()
		ctx, cancel := context.WithDeadline(context.Background(), next.deadline)
		next.outputs, next.errs = Isolate(ctx, next.inputs, func(inputs []In) ([]Out, error) { return b.run(ctx, key, inputs) })
		cancel()
		close(next.done)
		// A batch without a bound costs the same at any size, so calls that are about to be made may as well join the next.
		if b.limits.Size == unbounded && len(next.inputs) > 1 {
			runtime.Gosched()
		}
		b.letFill(key, b.limits.Spacing-time.Since(started))
	}
}

// letFill gives the key's next batch, if there is one, so long to get enough calls.
func (b *Batcher[K, In, Out]) letFill(key K, wait time.Duration) {
	b.mu.Lock()
	queue := b.waiting[key]
	b.mu.Unlock()
	if len(queue) > 0 && wait > 0 {
		select {
		case <-queue[0].hasEnough:
		case <-time.After(wait):
		}
	}
}

func (b *Batcher[K, In, Out]) take(key K) *batch[In, Out] {
	b.mu.Lock()
	defer b.mu.Unlock()
	queue := b.waiting[key]
	if len(queue) == 0 {
		delete(b.waiting, key)
		delete(b.started, key)
		return nil
	}
	b.waiting[key], b.started[key] = queue[1:], time.Now()
	return queue[0]
}
