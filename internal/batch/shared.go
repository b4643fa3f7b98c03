package batch

import (
	"context"
	"math"
	"slices"
	"time"
)

const unbounded = math.MaxInt

// Shared lets all calls that wait for a key share one run. Unlike singleflight, a call never joins
// a run that has already started, so its result is never older than the call.
type Shared[K comparable, Out any] struct {
	batcher *Batcher[K, struct{}, Out]
}

// NewShared makes a Shared whose runs end within timeout of their first call.
func NewShared[K comparable, Out any](timeout time.Duration, run func(context.Context, K) (Out, error)) *Shared[K, Out] {
	return NewSpaced(0, timeout, run)
}

// NewSpaced is NewShared with a Limits.Spacing.
func NewSpaced[K comparable, Out any](spacing, timeout time.Duration, run func(context.Context, K) (Out, error)) *Shared[K, Out] {
	limits := Limits{Size: unbounded, Backlog: 1, Timeout: timeout, Spacing: spacing}
	return &Shared[K, Out]{New(limits, func(ctx context.Context, key K, calls []struct{}) ([]Out, error) {
		output, err := run(ctx, key)
		return slices.Repeat([]Out{output}, len(calls)), err
	})}
}

// Do waits for the key's next run.
func (s *Shared[K, Out]) Do(ctx context.Context, key K) (Out, error) {
	return s.batcher.Do(ctx, key, struct{}{})
}

// Start asks for a run without waiting for it. Nobody hears of its error or its panic, so run must report those itself.
func (s *Shared[K, Out]) Start(key K) { s.batcher.join(key, struct{}{}) }
