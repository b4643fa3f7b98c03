package orders

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/doorbuster/doorbuster/db"
	"github.com/doorbuster/doorbuster/internal/batch"
	"github.com/doorbuster/doorbuster/internal/engine/catalog"
	"github.com/doorbuster/doorbuster/internal/sale"
)

var lookupLimits = batch.Limits{Size: 500, Backlog: 32, Timeout: 3 * time.Second, Spacing: batch.ReadSpacing}

// purpose keys the lookups, so that those who only read have a backlog of their own to fill.
type purpose int

const (
	toBuy purpose = iota
	toShow
)

// Reader reads orders. Lookups that wait at the same time share one query.
type Reader struct {
	store     *db.Store
	catalog   *catalog.Catalog
	lookups   *batch.Batcher[purpose, uuid.UUID, *sale.Order]
	histories *batch.Batcher[struct{}, uuid.UUID, []sale.Step]
	// buyersLists limits the reads that any buyer can ask for, and that cannot be batched.
	buyersLists db.ConnectionLimiter
}

// NewReader makes a Reader.
func NewReader(store *db.Store, sales *catalog.Catalog) *Reader {
	r := &Reader{store: store, catalog: sales, buyersLists: store.NewConnectionLimiter()}
	r.lookups = batch.New(lookupLimits, r.lookUp)
	r.histories = batch.New(lookupLimits, func(ctx context.Context, _ struct{}, ids []uuid.UUID) ([][]sale.Step, error) {
		return store.Histories(ctx, ids)
	})
	return r
}

// Find gives the order with the id that a client sent, or nil if there is none that the viewer may see.
// It is for placing and paying, and never waits behind Show.
func (r *Reader) Find(ctx context.Context, viewer *sale.Viewer, id string) (*sale.Order, error) {
	return r.find(ctx, toBuy, viewer, id)
}

// Show is Find for a query or a subscription.
func (r *Reader) Show(ctx context.Context, viewer *sale.Viewer, id string) (*sale.Order, error) {
	return r.find(ctx, toShow, viewer, id)
}

func (r *Reader) find(ctx context.Context, why purpose, viewer *sale.Viewer, id string) (*sale.Order, error) {
	orderID, _, err := r.catalog.LocateOrder(ctx, id)
	if orderID == uuid.Nil {
		return nil, err
	}
	order, err := r.lookups.Do(ctx, why, orderID)
	if order == nil || !viewer.MaySee(order) {
		return nil, err
	}
	return order, nil
}

// All reads those of the orders that exist, whoever's they are.
func (r *Reader) All(ctx context.Context, ids []uuid.UUID) (map[uuid.UUID]*sale.Order, error) {
	return r.store.Orders(ctx, ids)
}

// Marks gives for each order a text that changes whenever the order may have, without reading the orders.
func (r *Reader) Marks(ctx context.Context, ids []uuid.UUID) (_ []string, err error) {
	saleIDs := make([]uuid.UUID, len(ids))
	for i, id := range ids {
		if _, saleIDs[i], err = r.catalog.LocateOrder(ctx, id.String()); err != nil {
			return nil, err
		}
	}
	return r.store.Marks(ctx, saleIDs)
}

// History gives the steps of an order's life.
func (r *Reader) History(ctx context.Context, order *sale.Order) ([]sale.Step, error) {
	return r.histories.Do(ctx, struct{}{}, order.ID)
}

func (r *Reader) byID(ctx context.Context, id uuid.UUID) (*sale.Order, error) {
	return r.lookups.Do(ctx, toBuy, id)
}

func (r *Reader) lookUp(ctx context.Context, _ purpose, ids []uuid.UUID) ([]*sale.Order, error) {
	found, err := r.store.Orders(ctx, ids)
	orders := make([]*sale.Order, len(ids))
	for i, id := range ids {
		orders[i] = found[id]
	}
	return orders, err
}
