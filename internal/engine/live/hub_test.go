package live

import (
	"context"
	"log/slog"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doorbuster/doorbuster/internal/sale"
)

// counter is a hub over one thing, whose value is its version.
type counter struct {
	*Hub[uuid.UUID, int64]

	id           uuid.UUID
	value, reads atomic.Int64
}

func runCounter(t *testing.T) *counter {
	t.Helper()
	c := &counter{id: uuid.New()}
	c.Hub = NewHub(Source[uuid.UUID, int64]{
		Read: func(context.Context, []uuid.UUID) (map[uuid.UUID]int64, error) {
			c.reads.Add(1)
			return map[uuid.UUID]int64{c.id: c.value.Load()}, nil
		},
		Newer: func(next, last int64) bool { return next > last },
	}, slog.New(slog.DiscardHandler))
	go c.Run(t.Context())
	return c
}

func (c *counter) set(value int64) {
	c.value.Store(value)
	c.Changed(c.id)
	synctest.Wait()
}

func (c *counter) watch(ctx context.Context, t *testing.T) <-chan int64 {
	t.Helper()
	values, err := c.Subscribe(ctx, c.id, func() (int64, error) { return c.value.Load(), nil })
	require.NoError(t, err)
	return values
}

func TestSlowSubscriberGetsTheLatestAndHoldsUpNobody(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := runCounter(t)
		slow, quick := c.watch(t.Context(), t), c.watch(t.Context(), t)
		for value := range int64(5) {
			c.set(value)
			assert.Equal(t, value, <-quick)
		}
		assert.EqualValues(t, 4, <-slow)
		assert.EqualValues(t, 5, c.reads.Load(), "one read for each change, not for each subscriber")
	})
}

func TestSlowReadingsLengthenThePause(t *testing.T) {
	t.Parallel()
	const pause = 50 * time.Millisecond
	for reading, want := range map[time.Duration]time.Duration{
		time.Millisecond: pause, 20 * time.Millisecond: 200 * time.Millisecond, time.Second: maxRest,
	} {
		synctest.Test(t, func(t *testing.T) {
			hub := NewHub(Source[string, time.Time]{
				Read: func(context.Context, []string) (map[string]time.Time, error) {
					started := time.Now()
					time.Sleep(reading)
					return map[string]time.Time{"id": started}, nil
				},
				Newer: time.Time.After,
				Pause: func(_, _ int) time.Duration { return pause },
			}, slog.New(slog.DiscardHandler))
			go hub.Run(t.Context())
			starts, err := hub.Subscribe(t.Context(), "id", func() (time.Time, error) { return time.Time{}, nil })
			require.NoError(t, err)
			<-starts

			hub.Changed("id")
			first := <-starts
			hub.Changed("id")
			assert.Equal(t, want, (<-starts).Sub(first)-reading)
		})
	}
}

func TestChangeDuringTheFirstReadIsNotUndone(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := runCounter(t)
		values, err := c.Subscribe(t.Context(), c.id, func() (int64, error) {
			c.set(2)
			return 1, nil
		})
		require.NoError(t, err)
		assert.EqualValues(t, 2, <-values)
		assert.Empty(t, values)
	})
}

func TestSubscriptionOpenedInAnOutageWaitsForItsEnd(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c, outageEnds := runCounter(t), time.Now().Add(time.Minute)
		values, err := c.Subscribe(t.Context(), c.id, func() (int64, error) {
			if time.Now().Before(outageEnds) {
				return 0, sale.Unavailable(context.DeadlineExceeded)
			}
			return 3, nil
		})
		require.NoError(t, err)
		assert.EqualValues(t, 3, <-values)
	})
}

func TestLostNoticeIsMadeUpFor(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := runCounter(t)
		values := c.watch(t.Context(), t)
		<-values
		c.value.Store(7)
		assert.EqualValues(t, 7, <-values)
	})
}

func TestNothingIsReadOnceEveryoneHasLeft(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := runCounter(t)
		ctx, leave := context.WithCancel(t.Context())
		c.watch(ctx, t)
		leave()
		time.Sleep(3 * rereadInterval)
		c.set(1)
		assert.Zero(t, c.reads.Load())
	})
}

func TestAReadThatPanicsIsReportedAndHoldsUpNoOtherID(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const broken = 3
		var logged strings.Builder
		hub := NewHub(Source[int, int]{
			Read: func(_ context.Context, ids []int) (map[int]int, error) {
				values := map[int]int{}
				for _, id := range ids {
					if values[id] = 1; id == broken {
						panic("a bug")
					}
				}
				return values, nil
			},
			Newer: func(next, last int) bool { return next > last },
		}, slog.New(slog.NewTextHandler(&logged, nil)))
		go hub.Run(t.Context())
		var slots []<-chan int
		for id := range 8 {
			slot, err := hub.Subscribe(t.Context(), id, func() (int, error) { return 0, nil })
			require.NoError(t, err)
			slots = append(slots, slot)
		}

		hub.AllChanged()
		synctest.Wait()
		for id, slot := range slots {
			assert.Equal(t, id != broken, <-slot == 1, id)
		}
		assert.Contains(t, logged.String(), "a bug")
	})
}

func TestOnlyAMovedMarkOrAFailedReadCostsAnotherRead(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var value, reads atomic.Int64
		var failing atomic.Bool
		hub := NewHub(Source[int, int64]{
			Read: func(context.Context, []int) (map[int]int64, error) {
				if reads.Add(1); failing.Load() {
					return nil, sale.Unavailable(context.DeadlineExceeded)
				}
				return map[int]int64{1: value.Load()}, nil
			},
			Marks: func(context.Context, []int) ([]string, error) {
				return []string{strconv.FormatInt(value.Load(), 10)}, nil
			},
			Newer: func(next, last int64) bool { return next > last },
		}, slog.New(slog.DiscardHandler))
		go hub.Run(t.Context())
		values, err := hub.Subscribe(t.Context(), 1, func() (int64, error) { return 0, nil })
		require.NoError(t, err)
		<-values
		time.Sleep(10*rereadInterval + time.Second)
		assert.EqualValues(t, 1, reads.Load())

		// The notice is lost, and the read that the mark brings about fails.
		failing.Store(true)
		value.Store(7)
		time.Sleep(rereadInterval)
		assert.EqualValues(t, 2, reads.Load())
		failing.Store(false)
		time.Sleep(10 * rereadInterval)
		require.Len(t, values, 1)
		assert.EqualValues(t, 7, <-values)
		assert.EqualValues(t, 3, reads.Load())
	})
}
