package api

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

const (
	defaultTries = 5
	firstBackOff = 200 * time.Millisecond
	maxRetryWait = time.Minute
)

// Outcomes of a try. The first two are the server's codes, and the rest are this client's.
const (
	Unavailable = "UNAVAILABLE"
	rateLimited = "RATE_LIMITED"
	OK          = "OK"
	NoAnswer    = "NO_ANSWER"
	SocketLost  = "SOCKET_LOST"
	Completed   = "COMPLETED"
)

// Failure is a try that got no result.
type Failure struct {
	Code, Message string
	// CloseCode is set if a WebSocket closed after the server had accepted it.
	CloseCode int

	temporary  bool
	retryAfter time.Duration
}

func (f *Failure) Error() string { return fmt.Sprintf("%s (%s)", f.Message, f.Code) }

// Unanswered reports whether a request ran out of tries, so that sending it again later may help.
func Unanswered(err error) bool {
	failed, ok := errors.AsType[*Failure](err)
	return ok && failed.temporary
}

// Try is what Options.Observe is told.
type Try struct {
	Operation

	Outcome     string
	Failure     *Failure
	Due, SentAt time.Time
	// Queued is how long after SentAt it waited for a connection to be free.
	Queued time.Duration
	// Timed marks the try that ends a request's latency: its last, or a subscription's first push.
	Timed bool
}

// Receipt says how a request went. URL, Replica and SentAt are those of its last try.
type Receipt struct {
	URL     string
	Replica int
	SentAt  time.Time
	// Doubted says that some try may have had an effect that no answer told of.
	Doubted bool
}

// Send repeats a request until it has a result, fails for good, or runs out of tries.
func Send[Result any](ctx context.Context, c *Client, r Request) (Result, error) {
	result, _, err := SendWithReceipt[Result](ctx, c, r)
	return result, err
}

func SendWithReceipt[Result any](ctx context.Context, c *Client, r Request) (result Result, receipt Receipt, err error) {
	if r.Due.IsZero() {
		r.Due = time.Now()
	}
	for try := 1; ; try++ {
		receipt.URL, receipt.Replica, receipt.SentAt = c.URL(r.Replica), r.Replica, time.Now()
		seen := Try{Operation: r.Operation, Outcome: OK, Due: r.Due, SentAt: receipt.SentAt, Timed: true}
		if result, err = post[Result](ctx, c, receipt.URL, r, &seen); err == nil {
			if answer, ok := any(result).(Payload); ok {
				seen.Outcome = answer.Outcome()
			}
			c.options.Observe(seen)
			return result, receipt, nil
		}
		failed, ok := errors.AsType[*Failure](err)
		// The reason why ctx ended may be another request's failure, and then nothing was sent.
		if !ok || errors.Is(err, context.Cause(ctx)) {
			return result, receipt, err
		}
		receipt.Doubted = receipt.Doubted || failed.Code != rateLimited
		last := !failed.temporary || r.Once || try == c.options.Tries
		seen.Outcome, seen.Failure, seen.Timed = failed.Code, failed, last
		c.options.Observe(seen)
		if last {
			return result, receipt, fmt.Errorf("%s: %w", r.Name, err)
		}
		if err := c.awaitRetry(ctx, try, failed.retryAfter); err != nil {
			return result, receipt, err
		}
		if !r.Pinned {
			r.Replica++
		}
	}
}

func (c *Client) awaitRetry(ctx context.Context, try int, retryAfter time.Duration) error {
	if c.options.RetryPause > 0 {
		return Sleep(ctx, c.options.RetryPause)
	}
	return Sleep(ctx, BackOff(try, retryAfter))
}

// BackOff doubles with each try. It adds up to half again, so that those who were refused together
// do not return together.
func BackOff(try int, atLeast time.Duration) time.Duration {
	wait := min(max(atLeast, firstBackOff<<min(try-1, 10)), maxRetryWait)
	return wait + rand.N(wait/2)
}

// Sleep gives the reason why ctx ended, if it did.
func Sleep(ctx context.Context, duration time.Duration) error {
	if duration > 0 {
		select {
		case <-time.After(duration):
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}
