// Package lua holds all Redis state: the scripts, their keys, and one typed wrapper for each.
//
// A gate is a sale's state in Redis. It is the ledger, less the claims that have not reached it yet.
package lua

import (
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/doorbuster/doorbuster/internal/sale"
)

// Why a gate could not be used. Each is mended by syncing it with the ledger.
var (
	ErrMissing   = errors.New("the gate is missing")
	ErrBehind    = errors.New("the gate is behind the ledger")
	ErrDiverged  = errors.New("the gate follows another history than the ledger")
	ErrUncounted = errors.New("the gate has not counted buyers' units by item")
)

// ErrStale means that a request was checked against terms that an edit has since replaced.
var ErrStale = errors.New("the sale has been edited")

const (
	// maxArguments is the most that ElastiCache Serverless takes in one call, or in one command of a script.
	maxArguments = 3999
	// fixedArguments is room for a call's command, script, keys and header.
	fixedArguments = 16
)

//go:embed *.lua
var sources embed.FS

// script joins the shared definitions in gate.lua and the named files.
func script(names ...string) *redis.Script {
	var joined []byte
	for _, name := range append([]string{"gate.lua"}, names...) {
		source, err := sources.ReadFile(name)
		if err != nil {
			panic(err)
		}
		joined = append(joined, source...)
	}
	return redis.NewScript(string(joined))
}

// Gates is one process's access to the gates of an installation.
type Gates struct {
	redis     scriptClient
	keys      keyspace
	processID string
	// claimSerial numbers this process's batches of attempts.
	claimSerial atomic.Int64
	// clockOffset is Redis's clock less this machine's.
	clockOffset atomic.Int64
}

// Open connects to Redis, checks that its user may do all that a sale needs, and reads its clock.
func Open(ctx context.Context, connection Connection, installationID string) (*Gates, error) {
	client, err := newClient(connection)
	if err != nil {
		return nil, err
	}
	gates := &Gates{redis: client, keys: newKeyspace(installationID), processID: rand.Text()}
	if err = gates.checkPrivileges(ctx); err == nil {
		err = gates.SyncClock(ctx)
	}
	if err != nil {
		_ = client.Close()
		return nil, err
	}
	return gates, nil
}

// Close ends all connections.
func (g *Gates) Close() { _ = g.redis.Close() }

// PoolStats describes this process's connections, to all servers together.
func (g *Gates) PoolStats() *redis.PoolStats { return g.redis.PoolStats() }

// failed says what was being done. Every Redis error may pass, since Redis holds nothing that cannot be rebuilt.
func failed(doing string, err error) error {
	if err == nil {
		return nil
	}
	return sale.Unavailable(fmt.Errorf("%s: %w", doing, err))
}

// errorOf gives what a script's one-word outcome means. A word that is not known is never a success.
func errorOf(outcome string, known map[string]error) error {
	if err, ok := known[outcome]; ok {
		return err
	}
	return unknownOutcome(outcome)
}

func unknownOutcome(outcome string) error {
	return fmt.Errorf("the script gave the unknown outcome %q", outcome)
}

// header encodes a script's named arguments.
func header(fields map[string]any) []byte {
	encoded, err := json.Marshal(fields)
	if err != nil {
		panic(err)
	}
	return encoded
}

// keyLinger keeps a gate's keys a while after the sale has retired it, so that clocks need not agree.
const keyLinger = time.Hour

func termsHeader(of *sale.Sale) map[string]any {
	return map[string]any{
		"version": of.Version, "state": of.State, "limit": of.LimitPerBuyer, "withheld": of.Withheld,
		"edit_no": of.EditNo, "counts_items": of.HasItemLimits,
		"starts_at": fmt.Sprint(of.StartsAt.UnixMicro()), "ends_at": fmt.Sprint(of.EndsAt.UnixMicro()),
		"expires_at": fmt.Sprint(of.RetiresAt().Add(keyLinger).UnixMilli()),
	}
}
