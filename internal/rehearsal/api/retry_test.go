package api

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// failingOnce is a client of a server that gives one error, and then says SOLD_OUT.
func failingOnce(t *testing.T, status int, code string, observe func(Try)) *Client {
	t.Helper()
	var failed atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if failed.Swap(true) {
			fmt.Fprint(w, `{"data":{"result":{"userErrors":[{"code":"SOLD_OUT"}]}}}`)
			return
		}
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"errors":[{"message":"No.","extensions":{"code":%q}}]}`, code)
	}))
	t.Cleanup(server.Close)
	return NewClient(Options{URLs: func() []string { return []string{server.URL} }, Observe: observe}, 1)
}

func TestTemporaryFailureIsRetriedAfterTheWaitThatItAsksFor(t *testing.T) {
	t.Parallel()
	for code, status := range map[string]int{"RATE_LIMITED": http.StatusTooManyRequests, "UNAVAILABLE": http.StatusServiceUnavailable} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			var tries []Try
			client, due := failingOnce(t, status, code, func(try Try) { tries = append(tries, try) }), time.Now()

			_, receipt, err := SendWithReceipt[Payload](t.Context(), client, Request{Operation: PlaceOrder, Due: due})

			require.NoError(t, err)
			assert.Equal(t, code == "UNAVAILABLE", receipt.Doubted)
			require.Len(t, tries, 2)
			assert.Equal(t, []any{code, false}, []any{tries[0].Outcome, tries[0].Timed})
			assert.Equal(t, Try{Operation: PlaceOrder, Outcome: "SOLD_OUT", Due: due, SentAt: receipt.SentAt, Timed: true}, tries[1])
			assert.GreaterOrEqual(t, receipt.SentAt.Sub(due), time.Second)
		})
	}
}

func TestLastingFailureIsNotRetried(t *testing.T) {
	t.Parallel()
	_, err := Send[Payload](t.Context(), failingOnce(t, http.StatusOK, "FORBIDDEN", nil), Request{Operation: PlaceOrder})

	assert.EqualError(t, err, "orderPlace: No. (FORBIDDEN)")
}

func TestAnotherRequestsFailureIsNotCountedAsATry(t *testing.T) {
	t.Parallel()
	tries := 0
	client := NewClient(Options{URLs: func() []string { return []string{"unused"} }, Observe: func(Try) { tries++ }}, 1)
	ctx, abort := context.WithCancelCause(t.Context())
	abort(&Failure{Code: "HTTP_502", temporary: true})

	_, err := Send[struct{}](ctx, client, Prepare(ReadPage, nil))

	assert.Equal(t, context.Cause(ctx), err)
	assert.Zero(t, tries)
}
