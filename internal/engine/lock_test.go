package engine_test

import (
	"io"
	"net"
	"net/netip"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doorbuster/doorbuster/internal/localstack/stacktest"
	"github.com/doorbuster/doorbuster/internal/sale"
)

// watchedWriter calls before ahead of each write.
type watchedWriter struct {
	io.Writer

	before func()
}

func (w watchedWriter) Write(data []byte) (int, error) {
	w.before()
	return w.Writer.Write(data)
}

// watchedRedis gives a URL of Redis on which each request waits until before has returned.
func watchedRedis(t *testing.T, before func()) string {
	t.Helper()
	address, err := url.Parse(stacktest.Redis(t))
	require.NoError(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	target := address.Host
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := new(net.Dialer).DialContext(t.Context(), "tcp", target)
			if err != nil {
				return
			}
			go func() { _, _ = io.Copy(client, server) }()
			go func() {
				defer server.Close()
				_, _ = io.Copy(watchedWriter{server, before}, client)
			}()
		}
	}()
	address.Host = listener.Addr().String()
	return address.String()
}

// Any request may be the one on which Redis hangs, so the lock must be free during each.
func TestTheSalesLockNeverWaitsForRedis(t *testing.T) {
	t.Parallel()
	var (
		mu               sync.Mutex
		watching         *fixture
		requests, locked int
	)
	watch := func(f *fixture) {
		mu.Lock()
		defer mu.Unlock()
		watching = f
	}
	f := newFixtureOn(t, watchedRedis(t, func() {
		mu.Lock()
		defer mu.Unlock()
		if watching != nil {
			var free int
			assert.NoError(t, watching.postgres.QueryRow(t.Context(), "SELECT count(*) FROM (SELECT FROM sales FOR SHARE SKIP LOCKED) free").Scan(&free))
			requests, locked = requests+1, locked+1-free
		}
	}), 4)
	ctx, e, from := t.Context(), f.engine, netip.MustParseAddr("192.0.2.1")
	created, err := e.Editor.CreateSale(ctx, admin, sale.DraftInput{
		Name: "Lock", StartsAt: time.Now().Add(-time.Hour), EndsAt: time.Now().Add(time.Hour), LimitPerBuyer: 2, PaymentWindowSeconds: 3600,
		Fairness: sale.Fairness{WaitingListLimit: 10}, Items: []sale.ItemInput{{SKU: skus[0], Price: moneyInput(amount{100, "USD"}), Stock: 2}},
	})
	require.NoError(t, err)
	saleID, ann := created.ID.String(), &sale.Viewer{ID: "ann", Role: sale.RoleBuyer}
	_, err = e.Editor.ChangeState(ctx, admin, saleID, (*sale.Terms).Publish)
	require.NoError(t, err)
	order, err := e.Placer.Place(ctx, ann, from, sale.OrderInput{SaleID: saleID, SKU: skus[0], Quantity: 1, IdempotencyKey: "key"})
	require.NoError(t, err)

	watch(f)
	require.NoError(t, e.Settler.SettleQueued(ctx, created.ID, time.Time{}))
	// One unit is free and bob waits for two, so joining and the scheduler both ask the gate for leftovers.
	_, err = e.Joiner.Join(ctx, &sale.Viewer{ID: "bob", Role: sale.RoleBuyer}, from, sale.EntryInput{SaleID: saleID, SKU: skus[0], Quantity: 2})
	require.NoError(t, err)
	require.NoError(t, e.ListScheduler.Advance(ctx, created.ID))
	_, err = e.Updater.Cancel(ctx, ann, order.ID.String())
	require.NoError(t, err)
	watch(nil)

	assert.GreaterOrEqual(t, requests, 5)
	assert.Zero(t, locked)
}
