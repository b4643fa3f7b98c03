// Package api is a client of Doorbuster's public API. It has its own copy of the API's names and
// types, so that a change to the server's cannot change what a check expects.
package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/goccy/go-json"
)

const (
	dialTimeout     = 3 * time.Second
	defaultTimeout  = 10 * time.Second
	downloadTimeout = 5 * time.Minute
	maxAnswerBytes  = 8 << 20
)

// Options say where a client sends, and how it retries. Only URLs is required.
type Options struct {
	// URLs gives each replica's /graphql. It is called for every try, so replicas may move.
	URLs func() []string
	// Timeout bounds one try, and Tries their number. The defaults are 10 s and 5.
	Timeout time.Duration
	Tries   int
	// RetryPause replaces the back-off and the server's Retry-After.
	RetryPause time.Duration
	// Observe is told of every try.
	Observe func(Try)
	// InFlight counts the orderPlace requests that have been written and not yet answered.
	InFlight *atomic.Int64
}

// Client sends GraphQL over keep-alive connections, a bounded number at once. It does not use net/http,
// because a rehearsal often shares its cores with the server that it measures.
type Client struct {
	options Options
	// slots is the queue for a connection.
	slots chan struct{}
	idle  idleConnections
}

func NewClient(options Options, connections int) *Client {
	options.Timeout, options.Tries = cmp.Or(options.Timeout, defaultTimeout), cmp.Or(options.Tries, defaultTries)
	if options.Observe == nil {
		options.Observe = func(Try) {}
	}
	return &Client{options: options, slots: make(chan struct{}, connections)}
}

// URL takes any number from 0 up, so that replica+1 is always the next replica.
func (c *Client) URL(replica int) string {
	urls := c.options.URLs()
	return urls[replica%len(urls)]
}

type Request struct {
	Operation

	// Token is empty for an anonymous visitor.
	Token     string
	Variables any
	// Replica gets the first try. Each retry goes to the next, unless the request is pinned.
	Replica int
	Pinned  bool
	// Due is when it should have been sent, if not now. Its latency counts from then.
	Due time.Time
	// Once forbids a retry.
	Once bool
	// SSE carries a subscription as server-sent events, in place of a WebSocket.
	SSE bool

	prepared *prepared
}

func (r Request) body() any {
	return struct {
		Query     string `json:"query"`
		Variables any    `json:"variables,omitempty"`
	}{r.document, r.Variables}
}

// post is one try. Its error is a *Failure, or the reason why ctx ended.
func post[Result any](ctx context.Context, c *Client, url string, r Request, seen *Try) (result Result, err error) {
	body, err := r.encode()
	if err != nil {
		return result, err
	}
	if err := c.awaitSlot(ctx, seen); err != nil {
		return result, err
	}
	defer func() { <-c.slots }()
	conn, err := c.exchange(ctx, url, r, body)
	if err != nil {
		return result, &Failure{Code: NoAnswer, Message: err.Error(), temporary: true}
	}
	defer c.release(conn)

	received := &conn.response
	result, err = decodeAnswer[Result](r.prepared, received.Body())
	if err == nil {
		return result, nil
	}
	failed, isGraphQL := errors.AsType[*Failure](err)
	if status := received.StatusCode(); !isGraphQL {
		// A proxy may have answered in the server's place.
		temporary := status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
		failed = &Failure{Code: "HTTP_" + strconv.Itoa(status), Message: err.Error(), temporary: temporary}
	}
	seconds, _ := strconv.Atoi(string(received.Header.Peek("Retry-After")))
	failed.retryAfter = time.Duration(seconds) * time.Second
	return result, failed
}

func (c *Client) awaitSlot(ctx context.Context, seen *Try) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	select {
	case c.slots <- struct{}{}:
		return nil
	default:
	}
	select {
	case c.slots <- struct{}{}:
		seen.Queued = time.Since(seen.SentAt)
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// exchange gives the connection that has the answer. A request that has begun is not cut short when ctx is cancelled.
func (c *Client) exchange(ctx context.Context, url string, r Request, body []byte) (conn *connection, err error) {
	now := time.Now()
	deadline := now.Add(c.options.Timeout)
	if sooner, set := ctx.Deadline(); set && sooner.Before(deadline) {
		deadline = sooner
	}
	if conn = c.idle.take(url, now); conn == nil {
		if conn, err = dial(context.WithoutCancel(ctx), url); err != nil {
			return nil, err
		}
	}
	if c.options.InFlight != nil && r.IsAttempt() {
		c.options.InFlight.Add(1)
		defer c.options.InFlight.Add(-1)
	}
	if err := conn.post(r.Token, body, deadline); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func (c *Client) release(conn *connection) {
	if conn.response.ConnectionClose() {
		conn.Close()
	} else {
		c.idle.put(conn)
	}
}

// decode reads an answer or a push. A GraphQL error in it is a *Failure.
func decode[Result any](text []byte) (result Result, err error) {
	var answer struct {
		Data   *struct{ Result Result }
		Errors []struct {
			Message    string
			Extensions struct{ Code string }
		}
	}
	switch err := json.Unmarshal(text, &answer); {
	case err == nil && len(answer.Errors) > 0:
		code := answer.Errors[0].Extensions.Code
		temporary := code == rateLimited || code == Unavailable || code == "INTERNAL"
		return result, &Failure{Code: code, Message: answer.Errors[0].Message, temporary: temporary}
	case err == nil && answer.Data != nil:
		return answer.Data.Result, nil
	default:
		return result, errors.New("the answer is not GraphQL")
	}
}

// Download gives the lines of a public file. It sends no token, since anyone must be able to read it.
func (c *Client) Download(ctx context.Context, path string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	get, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(c.URL(1), "/graphql")+path, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(get)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", get.URL, response.Status)
	}
	text, err := io.ReadAll(response.Body)
	return strings.Fields(string(text)), err
}
