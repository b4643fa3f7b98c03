package batch

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestCallsThatWaitShareABatchUpToTheLimits(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var sizes []int
		proceed := make(chan struct{})
		batcher := New(Limits{Size: 3, Backlog: 2, Timeout: time.Second}, func(_ context.Context, _ string, inputs []int) ([]int, error) {
			sizes = append(sizes, len(inputs))
			<-proceed
			return inputs, nil
		})
		var calls sync.WaitGroup
		for input := range 7 {
			calls.Go(func() {
				output, err := batcher.Do(t.Context(), "key", input)
				assert.NoError(t, err)
				assert.Equal(t, input, output)
			})
			synctest.Wait()
		}
		_, err := batcher.Do(t.Context(), "key", 7)
		assert.ErrorIs(t, err, ErrFull)
		time.Sleep(time.Millisecond)
		running, backlog := batcher.Load("key")
		assert.Equal(t, time.Millisecond, running)
		assert.Equal(t, 2, backlog)

		close(proceed)
		calls.Wait()
		time.Sleep(time.Millisecond)
		running, _ = batcher.Load("key")
		assert.Zero(t, running)
		assert.Equal(t, []int{1, 3, 3}, sizes)
	})
}

func TestOnlyASmallBatchThatHadToWaitIsSpaced(t *testing.T) {
	t.Parallel()
	const run, spacing = time.Millisecond, time.Second
	for name, c := range map[string]struct {
		// These count from the start of the first batch.
		arrivals []time.Duration
		answered time.Duration
	}{
		"a call that finds the key idle": {[]time.Duration{2 * run}, 3 * run},
		"a few calls":                    {[]time.Duration{run / 2, spacing / 2}, spacing + run},
		"enough calls at once":           {slices.Repeat([]time.Duration{run / 2}, enoughCalls), 2 * run},
		"enough calls in the end":        {append(slices.Repeat([]time.Duration{run / 2}, enoughCalls-1), 5*run), 6 * run},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				started, runs := time.Now(), 0
				shared := NewSpaced(spacing, time.Minute, func(context.Context, string) (int, error) {
					runs++
					time.Sleep(run)
					return runs, nil
				})
				shared.Start("key")
				var calls sync.WaitGroup
				for _, arrival := range c.arrivals {
					calls.Go(func() {
						time.Sleep(arrival)
						served, err := shared.Do(t.Context(), "key")
						assert.NoError(t, err)
						assert.Equal(t, 2, served)
						assert.Equal(t, c.answered, time.Since(started))
					})
				}
				calls.Wait()
			})
		})
	}
}

func TestSharedCallNeverGetsARunThatBeganBeforeIt(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		runs := 0
		shared := NewShared(time.Minute, func(context.Context, string) (int, error) {
			runs++
			time.Sleep(time.Second)
			return runs, nil
		})
		shared.Start("key")
		synctest.Wait()
		run, err := shared.Do(t.Context(), "key")
		assert.NoError(t, err)
		assert.Equal(t, 2, run)
	})
}

func TestWaitingUsesUpTheTimeout(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		hung := NewShared(time.Second, func(ctx context.Context, _ string) (int, error) {
			<-ctx.Done()
			return 0, ctx.Err()
		})
		hung.Start("key")
		synctest.Wait()
		started := time.Now()
		_, err := hung.Do(t.Context(), "key")
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, time.Second, time.Since(started))
	})
}

func TestAPanicFailsOnlyTheCallThatCausedIt(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const broken = 5
		proceed := make(chan struct{})
		batcher := New(Limits{Size: 100, Backlog: 1, Timeout: time.Second}, func(_ context.Context, _ string, inputs []int) ([]int, error) {
			<-proceed
			if slices.Contains(inputs, broken) {
				panic("a bug")
			}
			return inputs, nil
		})
		var calls sync.WaitGroup
		for input := range 12 {
			calls.Go(func() {
				if output, err := batcher.Do(t.Context(), "key", input); input == broken {
					assert.ErrorContains(t, err, "a bug")
				} else if assert.NoError(t, err) {
					assert.Equal(t, input, output)
				}
			})
			synctest.Wait()
		}
		close(proceed)
		calls.Wait()
	})
}
