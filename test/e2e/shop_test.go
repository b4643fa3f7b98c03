package e2e

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doorbuster/doorbuster/internal/localstack/stacktest"
	"github.com/doorbuster/doorbuster/test/e2e/harness"
)

const secret = "the-secret-of-the-end-to-end-tests"

var (
	apiOnly    = harness.Env{"DOORBUSTER_ROLES": "api"}
	workerOnly = harness.Env{"DOORBUSTER_ROLES": "worker"}
)

// shop is one installation of Doorbuster: a database, a Redis and the settings
// that its processes share.
type shop struct {
	t      *testing.T
	env    harness.Env
	binary harness.Binary
}

// newShop returns a migrated shop with no process running, and no rate limits
// unless the settings ask for them.
func newShop(t *testing.T, settings ...harness.Env) *shop {
	t.Helper()
	migrate := func(url string) error { return binary().Migrate(patiently(t), url) }
	if slices.ContainsFunc(settings, func(env harness.Env) bool { return env["DATABASE_URL"] != "" }) {
		s := shopOn(t, "", settings...)
		require.NoError(t, migrate(s.env["DATABASE_URL"]))
		return s
	}
	return shopOn(t, stacktest.PreparedDatabase(t, migrate), settings...)
}

func newUnmigratedShop(t *testing.T, settings ...harness.Env) *shop {
	t.Helper()
	return shopOn(t, stacktest.Database(t), settings...)
}

func shopOn(t *testing.T, databaseURL string, settings ...harness.Env) *shop {
	t.Helper()
	defaults := &shop{t: t, binary: binary(), env: harness.Env{
		"DATABASE_URL":          databaseURL,
		"REDIS_URL":             stacktest.Redis(t),
		"DOORBUSTER_SECRET":     secret,
		"DOORBUSTER_LISTEN":     "127.0.0.1:0",
		"DOORBUSTER_RATE_BUYER": "off",
		"DOORBUSTER_RATE_IP":    "off",
	}}
	return defaults.with(settings...)
}

// with returns the same shop under other settings.
func (s *shop) with(settings ...harness.Env) *shop {
	env := maps.Clone(s.env)
	for _, setting := range settings {
		maps.Copy(env, setting)
	}
	return &shop{t: s.t, env: env, binary: s.binary}
}

// run runs a command to its end.
func (s *shop) run(args ...string) *harness.Process {
	s.t.Helper()
	process, err := s.binary.Run(patiently(s.t), s.env, args...)
	require.NoError(s.t, err)
	require.False(s.t, process.Crashed(), process.Stderr.String())
	return process
}

func run(t *testing.T, env harness.Env, args ...string) *harness.Process {
	t.Helper()
	return (&shop{t: t, env: env, binary: binary()}).run(args...)
}

// serve starts one more replica, which runs until the test ends.
func (s *shop) serve(settings ...harness.Env) *replica {
	s.t.Helper()
	server, err := s.binary.Serve(patiently(s.t), s.with(settings...).env)
	require.NoError(s.t, err)
	supervise(s.t, server.Process)
	return &replica{Server: server, t: s.t}
}

// serveThroughRelay starts an API replica that reaches Postgres through a relay of its own.
func (s *shop) serveThroughRelay() (*replica, *harness.Relay) {
	s.t.Helper()
	database, err := url.Parse(s.env["DATABASE_URL"])
	require.NoError(s.t, err)
	relay, err := harness.StartRelay(s.t.Context(), database.Host)
	require.NoError(s.t, err)
	database.Host = relay.Address()
	return s.serve(apiOnly, harness.Env{"DATABASE_URL": database.String()}), relay
}

// supervise ends a process with the test, which fails if the process has
// panicked or raced.
func supervise(t *testing.T, process *harness.Process) {
	t.Helper()
	t.Cleanup(func() {
		process.Kill()
		if process.Crashed() {
			t.Errorf("a server panicked or raced:\n%s", &process.Stderr)
		} else if t.Failed() {
			lines := strings.SplitAfter(process.Stderr.String(), "\n")
			t.Logf("a server's log ends with:\n%s", strings.Join(lines[max(0, len(lines)-20):], ""))
		}
	})
}

func (s *shop) postgres() *pgx.Conn {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.env["DATABASE_URL"])
	require.NoError(s.t, err)
	s.t.Cleanup(func() { assert.NoError(s.t, conn.Close(context.Background())) })
	return conn
}

func (s *shop) redis() *redis.Client {
	s.t.Helper()
	options, err := redis.ParseURL(s.env["REDIS_URL"])
	require.NoError(s.t, err)
	client := redis.NewClient(options)
	s.t.Cleanup(func() { assert.NoError(s.t, client.Close()) })
	return client
}

// replica is a running server, and hands out its callers.
type replica struct {
	*harness.Server

	t *testing.T
}

func (r *replica) anonymous() caller      { return r.bearer("") }
func (r *replica) buyer(id string) caller { return r.as(id, "") }
func (r *replica) admin() caller          { return r.as("the-admin", "admin") }
func (r *replica) support() caller        { return r.as("the-helpdesk", "support") }
func (r *replica) service() caller        { return r.as("the-checkout", "service") }

func (r *replica) as(subject, role string) caller {
	return r.bearer(harness.Token(secret, subject, role, time.Hour))
}

func (r *replica) bearer(token string) caller {
	return caller{Client: r.Client(token), t: r.t}
}
