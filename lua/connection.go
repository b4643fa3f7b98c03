package lua

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/redis/go-redis/v9"
)

// Mode is how Redis is deployed. A URL does not say, so it is a setting.
type Mode string

// The modes. The zero value counts as Standalone.
const (
	Standalone Mode = "standalone"
	Sentinel   Mode = "sentinel"
	Cluster    Mode = "cluster"
)

// Connection says how to reach Redis.
type Connection struct {
	Mode     Mode
	URL      string
	PoolSize int
}

// A request is better off hearing UNAVAILABLE soon than waiting out go-redis's default retries.
const (
	dialTimeout  = time.Second
	replyTimeout = time.Second
	retryBackoff = 50 * time.Millisecond
	// slotsMaxAge bounds how long a cluster's client goes on asking a node that has gone silent.
	slotsMaxAge = time.Second
)

// Errors of go-redis's parsers may quote the password, so these stand in for them.
var (
	errStandaloneURL = errors.New("must be like redis://:password@host:6379/0, with valid options and the password percent-encoded")
	errSentinelURL   = errors.New("must be like redis://sentinel-1:26379?addr=sentinel-2:26379&master_name=shop&password=secret in sentinel mode")
	errClusterURL    = errors.New("must be like redis://:password@node-1:6379?addr=node-2:6379 in cluster mode")
	errReplicaReads  = errors.New("must not send reads to replicas, whose stock may be old")
)

// Check reports whether the URL can be used.
func (c Connection) Check() error {
	client, err := newClient(c)
	if err != nil {
		return err
	}
	return client.Close()
}

// scriptClient is all of a client that a field or a method's signature may name. Given the whole type, Go compiles
// wrappers for its hundreds of commands into every package that imports this one, at seconds for each.
type scriptClient interface {
	redis.Scripter
	PoolStats() *redis.PoolStats
	Close() error
}

// clientOf gives the whole client, for commands other than scripts.
func clientOf(g *Gates) redis.UniversalClient { return g.redis.(redis.UniversalClient) }

func newClient(c Connection) (redis.UniversalClient, error) {
	switch c.Mode {
	case Sentinel:
		return sentinelClient(c)
	case Cluster:
		return clusterClient(c)
	default:
		return standaloneClient(c)
	}
}

func standaloneClient(c Connection) (redis.UniversalClient, error) {
	o, err := redis.ParseURL(c.URL)
	if err != nil {
		return nil, errStandaloneURL
	}
	o.PoolSize, o.ContextTimeoutEnabled, o.DialerRetries = c.PoolSize, true, 1
	failFast(&o.DialTimeout, &o.ReadTimeout, &o.MaxRetryBackoff)
	return redis.NewClient(o), nil
}

func sentinelClient(c Connection) (redis.UniversalClient, error) {
	o, err := redis.ParseFailoverURL(c.URL)
	if err != nil || o.MasterName == "" {
		return nil, errSentinelURL
	} else if o.ReplicaOnly || o.RouteByLatency || o.RouteRandomly {
		return nil, errReplicaReads
	}
	o.PoolSize, o.ContextTimeoutEnabled, o.DialerRetries = c.PoolSize, true, 1
	failFast(&o.DialTimeout, &o.ReadTimeout, &o.MaxRetryBackoff)
	return redis.NewFailoverClient(o), nil
}

func clusterClient(c Connection) (redis.UniversalClient, error) {
	o, err := redis.ParseClusterURL(c.URL)
	if err != nil {
		return nil, errClusterURL
	} else if o.ReadOnly || o.RouteByLatency || o.RouteRandomly {
		return nil, errReplicaReads
	}
	o.PoolSize, o.ContextTimeoutEnabled, o.DialerRetries = c.PoolSize, true, 1
	o.ClusterStateReloadInterval = slotsMaxAge
	failFast(&o.DialTimeout, &o.ReadTimeout, &o.MaxRetryBackoff)
	return redis.NewClusterClient(o), nil
}

// failFast sets the waits that the URL leaves open.
func failFast(dial, reply, backoff *time.Duration) {
	*dial, *reply, *backoff = cmp.Or(*dial, dialTimeout), cmp.Or(*reply, replyTimeout), cmp.Or(*backoff, retryBackoff)
}

// LogTo sends go-redis's own messages, which repeat errors that it also returns, to the debug level.
func LogTo(log *slog.Logger) { redis.SetLogger(debugLog{log}) }

type debugLog struct{ log *slog.Logger }

func (l debugLog) Printf(ctx context.Context, format string, args ...any) {
	l.log.DebugContext(ctx, fmt.Sprintf(format, args...))
}
