package lists

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/maypok86/otter/v2"

	"github.com/doorbuster/doorbuster/db"
	"github.com/doorbuster/doorbuster/internal/batch"
	"github.com/doorbuster/doorbuster/internal/cache"
	"github.com/doorbuster/doorbuster/internal/commit"
	"github.com/doorbuster/doorbuster/internal/engine/catalog"
	"github.com/doorbuster/doorbuster/internal/sale"
	"github.com/doorbuster/doorbuster/lua"
)

var lookupLimits = batch.Limits{Size: 500, Backlog: 32, Timeout: 3 * time.Second, Spacing: batch.ReadSpacing}

// Reader reads entries. Lookups in one sale that wait at the same time share their queries.
type Reader struct {
	store     *db.Store
	gates     *lua.Gates
	catalog   *catalog.Catalog
	committer *commit.Committer
	// Those who only read have a backlog of their own to fill, so they cannot keep anyone from joining.
	lookups, joinLookups *batch.Batcher[uuid.UUID, string, *sale.Entry]
	forecasts            cache.Of[uuid.UUID, *sale.Forecast]
}

// NewReader makes a Reader.
func NewReader(store *db.Store, gates *lua.Gates, sales *catalog.Catalog, committer *commit.Committer) *Reader {
	r := &Reader{store: store, gates: gates, catalog: sales, committer: committer}
	r.lookups = batch.New(lookupLimits, r.All)
	r.joinLookups = batch.New(lookupLimits, r.readIfAny)
	r.forecasts = otter.Must(&otter.Options[uuid.UUID, *sale.Forecast]{MaximumSize: maxForecasts})
	return r
}

// Find gives a buyer's latest entry in a sale, or nil.
func (r *Reader) Find(ctx context.Context, viewer *sale.Viewer, saleID, buyerID string) (*sale.Entry, error) {
	found, err := r.catalog.Find(ctx, viewer, saleID)
	if found == nil {
		return nil, err
	}
	return r.lookups.Do(ctx, found.ID, buyerID)
}

// FindPasted is Find for a buyer's id that a person may have copied from somewhere.
func (r *Reader) FindPasted(ctx context.Context, viewer *sale.Viewer, saleID, pasted string) (*sale.Entry, error) {
	for _, buyerID := range slices.Compact(sale.Spellings(pasted)) {
		if entry, err := r.Find(ctx, viewer, saleID, buyerID); entry != nil || err != nil {
			return entry, err
		}
	}
	return nil, nil
}

func (r *Reader) latest(ctx context.Context, saleID uuid.UUID, buyerID string) (*sale.Entry, error) {
	return r.joinLookups.Do(ctx, saleID, buyerID)
}

// readIfAny spares Postgres a transaction of five statements for buyers who come too late to join, as most do.
func (r *Reader) readIfAny(ctx context.Context, saleID uuid.UUID, buyerIDs []string) ([]*sale.Entry, error) {
	if entered, err := r.store.AnyEntered(ctx, saleID, buyerIDs); !entered {
		return make([]*sale.Entry, len(buyerIDs)), err
	}
	return r.read(ctx, saleID, buyerIDs, nil)
}

// All gives each buyer's latest entry with its outlook, and nil in the place of a buyer who has none.
func (r *Reader) All(ctx context.Context, saleID uuid.UUID, buyerIDs []string) ([]*sale.Entry, error) {
	return r.read(ctx, saleID, buyerIDs, r.addOutlooks)
}

// Marks gives for each entry a text that changes whenever the entry may have, without reading the entries.
func (r *Reader) Marks(ctx context.Context, keys []sale.EntryKey) ([]string, error) {
	saleIDs := make([]uuid.UUID, len(keys))
	for i, key := range keys {
		saleIDs[i] = key.SaleID
	}
	return r.store.Marks(ctx, saleIDs)
}

func (r *Reader) read(ctx context.Context, saleID uuid.UUID, buyerIDs []string, more func(context.Context, *db.ListsReading) error) ([]*sale.Entry, error) {
	latest, err := r.store.LatestEntries(ctx, saleID, buyerIDs, more)
	if err == nil {
		var closed bool
		if closed, err = r.closeIfOver(ctx, latest.Sale); closed {
			latest, err = r.store.LatestEntries(ctx, saleID, buyerIDs, more)
		}
	}
	if errors.Is(err, db.ErrNoSale) {
		err = nil
	}
	entries := make([]*sale.Entry, len(buyerIDs))
	for i, buyerID := range buyerIDs {
		entries[i] = latest.Entries[buyerID]
	}
	return entries, err
}

// closeIfOver closes the entries of a sale that has ended. A last unit may be being served at this instant,
// so that is done under the lock, as by any change, before anyone is told that they are closed.
func (r *Reader) closeIfOver(ctx context.Context, of *sale.Sale) (closed bool, err error) {
	if of.Waiting == 0 || of.StatusAt(r.gates.Now()) != sale.StatusEnded {
		return false, nil
	}
	_, err = r.committer.Change(ctx, of.ID, func(context.Context, *db.SaleTx) error { return nil })
	return err == nil, err
}
