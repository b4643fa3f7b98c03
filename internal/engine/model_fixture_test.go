package engine_test

import (
	"context"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/doorbuster/doorbuster/db"
	"github.com/doorbuster/doorbuster/internal/app"
	"github.com/doorbuster/doorbuster/internal/app/settings"
	"github.com/doorbuster/doorbuster/internal/commit"
	"github.com/doorbuster/doorbuster/internal/engine"
	"github.com/doorbuster/doorbuster/internal/localstack/stacktest"
	"github.com/doorbuster/doorbuster/internal/sale"
)

var (
	admin     = &sale.Viewer{ID: "admin", Role: sale.RoleAdmin}
	gateParts = []string{"state", "buyers", "orders", "claims"}
)

// fixture is one replica with nothing running in the background. Jobs run only when a step says so,
// so that a seed always gives the same history.
type fixture struct {
	engine *engine.Engine

	store  *db.Store
	syncer *commit.Syncer

	postgres     *pgx.Conn
	redis        *redis.Client
	installation string
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	return newFixtureOn(t, stacktest.Redis(t), 4)
}

func newFixtureOn(t *testing.T, redisURL string, connections int) *fixture {
	t.Helper()
	ctx, log, databaseURL := t.Context(), slog.New(slog.DiscardHandler), stacktest.Database(t)

	postgres := settings.Postgres{URL: databaseURL, Pool: 4}
	require.NoError(t, app.Migrate(ctx, postgres))
	postgres.Pool = connections
	backend, err := app.OpenBackend(ctx, postgres, settings.Redis{URL: redisURL, Pool: 4}, log)
	require.NoError(t, err)
	t.Cleanup(backend.Close)
	process, err := app.NewProcess(ctx, app.Config{Backend: backend, Settings: &settings.Serve{}, Log: log})
	require.NoError(t, err)
	f := &fixture{engine: process.Engine, store: backend.Store, syncer: backend.Syncer}
	f.installation, err = backend.Store.InstallationID(ctx)
	require.NoError(t, err)

	f.postgres, err = pgx.Connect(ctx, databaseURL)
	require.NoError(t, err)
	t.Cleanup(func() { _ = f.postgres.Close(ctx) })
	options, err := redis.ParseURL(stacktest.Redis(t))
	require.NoError(t, err)
	f.redis = redis.NewClient(options)
	t.Cleanup(func() { _ = f.redis.Close() })

	for _, sku := range skus {
		f.nameProduct(t, sku, sku)
	}
	return f
}

func (f *fixture) nameProduct(t require.TestingT, sku, name string) {
	_, err := f.engine.Editor.SetProduct(context.Background(), admin, sale.ProductInput{SKU: sku, Name: name, ListPrice: moneyInput(amount{9900, "USD"})})
	require.NoError(t, err)
}

func moneyInput(of amount) sale.MoneyInput {
	return sale.MoneyInput{Amount: fmt.Sprintf("%d.%02d", of.Cents/100, of.Cents%100), Currency: of.Currency}
}

// openSale publishes a sale like the model's. The clock never ends it, nor any of its holds.
func (f *fixture) openSale(t *rapid.T, like *model) uuid.UUID {
	draft := sale.DraftInput{
		Name: "Model", StartsAt: time.Now().Add(-time.Hour), EndsAt: time.Now().Add(time.Hour),
		LimitPerBuyer: like.limit, PaymentWindowSeconds: 3600, Fairness: sale.Fairness{WaitingListLimit: like.listLimit},
	}
	if like.isDraw {
		draft.Mode = sale.ModeDraw
	}
	if like.status == "SCHEDULED" {
		draft.StartsAt = time.Now().Add(time.Hour / 2)
	}
	for _, sku := range like.items {
		draft.Items = append(draft.Items, sale.ItemInput{SKU: sku, Price: moneyInput(amount{like.prices[sku], "USD"}), Stock: like.totals[sku]})
	}
	created, err := f.engine.Editor.CreateSale(t.Context(), admin, draft)
	require.NoError(t, err)
	_, err = f.engine.Editor.ChangeState(t.Context(), admin, created.ID.String(), (*sale.Terms).Publish)
	require.NoError(t, err)
	return created.ID
}

func (f *fixture) moveDeadlineToThePast(t *rapid.T, orderID uuid.UUID) {
	_, err := f.postgres.Exec(t.Context(), "UPDATE orders SET expires_at = now() - interval '1 second' WHERE id = $1", orderID)
	require.NoError(t, err)
}

func (f *fixture) replaceTicket(t *rapid.T, ticket, with string) {
	_, err := f.postgres.Exec(t.Context(), "UPDATE list_entries SET ticket = $2 WHERE ticket = $1", ticket, with)
	require.NoError(t, err)
}

// startDraw turns triggers off for its one statement, since one of them guards the seed.
func (f *fixture) startDraw(t *rapid.T, saleID uuid.UUID, seed string) {
	_, err := f.postgres.Exec(t.Context(), `SET LOCAL session_replication_role = replica;
		UPDATE sales SET starts_at = now() - interval '1 hour', draw = jsonb_build_object('seed', $2::text) WHERE id = $1`,
		pgx.QueryExecModeSimpleProtocol, saleID.String(), seed)
	require.NoError(t, err)
}

func (f *fixture) gateKey(saleID uuid.UUID, part string) string {
	return "doorbuster:" + f.installation + ":{" + saleID.String() + "}:" + part
}

func (f *fixture) deleteGateParts(t *rapid.T, saleID uuid.UUID, parts []string) {
	for _, part := range parts {
		require.NoError(t, f.redis.Del(t.Context(), f.gateKey(saleID, part)).Err())
	}
}

// dumpGate gives each of the gate's keys with its contents.
func (f *fixture) dumpGate(t *rapid.T, saleID uuid.UUID) map[string]string {
	dumps := map[string]string{}
	for _, part := range gateParts {
		dump, err := f.redis.Dump(t.Context(), f.gateKey(saleID, part)).Result()
		require.NoError(t, err)
		dumps[f.gateKey(saleID, part)] = dump
	}
	// A gate may have no log of winners.
	if dump := f.redis.Dump(t.Context(), f.gateKey(saleID, "winners")).Val(); dump != "" {
		dumps[f.gateKey(saleID, "winners")] = dump
	}
	return dumps
}

func (f *fixture) restoreGate(t *rapid.T, dumps map[string]string) {
	for key, dump := range dumps {
		require.NoError(t, f.redis.RestoreReplace(t.Context(), key, time.Hour, dump).Err())
	}
}
