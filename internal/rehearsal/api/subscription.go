package api

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/goccy/go-json"
	"github.com/gorilla/websocket"
)

var (
	errCompleted = &Failure{Code: Completed, Message: "the server has no more to push"}
	errSatisfied = errors.New("the subscriber has seen all that it came for")
)

var dialer = websocket.Dialer{
	Subprotocols:     []string{"graphql-transport-ws"},
	HandshakeTimeout: defaultTimeout,
	ReadBufferSize:   1024,
	WriteBufferSize:  1024,
}

// Subscribe runs a subscription on a connection of its own, as a browser's tab does, until see
// returns false. It connects again after a loss or a temporary error. Its error is the *Failure that
// made it give up, or the reason why ctx ended.
func (c *Client) Subscribe(ctx context.Context, r Request, see func(Push) (more bool)) error {
	listen := listenOnSocket
	if r.SSE {
		listen = listenOverSSE
	}
	pushed := false
	for connection, failures := 0, 0; ; connection++ {
		err := listen(ctx, c.URL(r.Replica+connection), r, func(text []byte) error {
			push, err := decodeAnswer[Push](r.prepared, text)
			if err != nil {
				return asFailure(err, Failure{Code: "BAD_PUSH", Message: string(text)})
			}
			if !pushed {
				c.options.Observe(Try{Operation: r.Operation, Outcome: OK, Due: r.Due, Timed: true})
			}
			pushed, failures, push.Connection = true, 0, connection
			if !see(push) {
				return errSatisfied
			}
			return nil
		})
		if errors.Is(err, errSatisfied) || ctx.Err() != nil {
			return context.Cause(ctx)
		}
		failed := asFailure(err, Failure{Code: SocketLost, Message: err.Error(), temporary: true})
		c.options.Observe(Try{Operation: r.Operation, Outcome: failed.Code, Failure: failed})
		if failures++; !failed.temporary || failures == c.options.Tries {
			return failed
		}
		if err := c.awaitRetry(ctx, failures, 0); err != nil {
			return err
		}
	}
}

func asFailure(err error, otherwise Failure) *Failure {
	failed, _ := errors.AsType[*Failure](err)
	return cmp.Or(failed, &otherwise)
}

type socketMessage[Payload any] struct {
	Type    string  `json:"type"`
	ID      string  `json:"id,omitempty"`
	Payload Payload `json:"payload,omitempty"`
}

// listenOnSocket passes each push to take, until take or the connection fails.
func listenOnSocket(ctx context.Context, url string, r Request, take func([]byte) error) error {
	socket, _, err := dialer.DialContext(ctx, "ws"+strings.TrimPrefix(url, "http"), nil) //nolint:bodyclose // gorilla closes it.
	if err != nil {
		return err
	}
	defer socket.Close()
	// Closing the socket is the only way to end a read.
	defer context.AfterFunc(ctx, func() { socket.Close() })()
	socket.SetReadLimit(maxAnswerBytes)

	err = socket.WriteJSON(socketMessage[any]{Type: "connection_init", Payload: Variables{"Authorization": "Bearer " + r.Token}})
	var text bytes.Buffer
	for accepted := false; err == nil; {
		var message socketMessage[json.RawMessage]
		if err = readMessage(socket, &text, &message); err != nil && accepted {
			closed, _ := errors.AsType[*websocket.CloseError](err)
			closed = cmp.Or(closed, &websocket.CloseError{Code: websocket.CloseAbnormalClosure})
			return &Failure{Code: SocketLost, Message: err.Error(), CloseCode: closed.Code, temporary: true}
		}
		switch message.Type {
		case "connection_ack":
			accepted, err = true, socket.WriteJSON(socketMessage[any]{Type: "subscribe", ID: "1", Payload: r.body()})
		case "ping":
			err = socket.WriteJSON(socketMessage[any]{Type: "pong"})
		case "next":
			err = take(message.Payload)
		case "error":
			err = take(fmt.Appendf(nil, `{"errors":%s}`, message.Payload))
		case "complete":
			err = errCompleted
		}
	}
	return err
}

// readMessage is ReadJSON without a new decoder and buffer for each push.
func readMessage(socket *websocket.Conn, text *bytes.Buffer, message any) error {
	_, reader, err := socket.NextReader()
	if text.Reset(); err == nil {
		_, err = text.ReadFrom(reader)
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(text.Bytes(), message)
}

// listenOverSSE passes each push to take, until take or the connection fails.
func listenOverSSE(ctx context.Context, url string, r Request, take func([]byte) error) error {
	body, err := json.Marshal(r.body())
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}, "Authorization": {"Bearer " + r.Token}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	for lines := bufio.NewScanner(response.Body); err == nil && lines.Scan(); {
		switch name, value, _ := strings.Cut(lines.Text(), ":"); {
		case strings.HasPrefix(name, "{"):
			// A refusal such as a 429 is plain JSON.
			err = take(lines.Bytes())
		case name == "data":
			err = take([]byte(value))
		case name == "event" && strings.TrimSpace(value) == "complete":
			err = errCompleted
		}
	}
	return cmp.Or(err, io.ErrUnexpectedEOF)
}
