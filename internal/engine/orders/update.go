package orders

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/doorbuster/doorbuster/db"
	"github.com/doorbuster/doorbuster/internal/batch"
	"github.com/doorbuster/doorbuster/internal/commit"
	"github.com/doorbuster/doorbuster/internal/sale"
)

// An update makes at most two ledger lines, such as settling a queued order and paying it.
var updateLimits = batch.Limits{Size: sale.MaxLinesPerCommit / 2, Backlog: 16, Timeout: db.Timeout, Spacing: batch.ChangeSpacing}

// Update applies the rules to one order, which has its payments. If it refuses, what it did before
// that is still committed. It may run more than once, each time in a new transaction.
type Update func(book *sale.Book, order *sale.Order) error

// Updater changes single orders for payments, cancellations and refunds. Those that wait for a sale's
// lock share one transaction, so they keep up with a crowd's orders.
type Updater struct {
	committer *commit.Committer
	orders    *Reader
	batches   *batch.Batcher[uuid.UUID, orderUpdate, updated]
}

type orderUpdate struct {
	orderID uuid.UUID
	apply   Update
}

type updated struct {
	order *sale.Order
	err   error
}

// NewUpdater makes an Updater.
func NewUpdater(committer *commit.Committer, orders *Reader) *Updater {
	u := &Updater{committer: committer, orders: orders}
	u.batches = batch.New(updateLimits, u.updateBatch)
	return u
}

// Apply runs an update under the sale's lock, and gives the order as it was committed. If there is no
// such order, it refuses with field as the input at fault.
func (u *Updater) Apply(ctx context.Context, saleID, orderID uuid.UUID, field []string, apply Update) (*sale.Order, error) {
	result, err := u.batches.Do(ctx, saleID, orderUpdate{orderID, apply})
	if err = cmp.Or(err, result.err); err != nil {
		return nil, err
	} else if result.order == nil {
		return nil, sale.ErrNoOrder.At(field...)
	}
	return result.order, nil
}

// Cancel gives up an unpaid order. If that is refused, the order is returned all the same.
func (u *Updater) Cancel(ctx context.Context, viewer *sale.Viewer, id string) (*sale.Order, error) {
	order, err := u.orders.Find(ctx, viewer, id)
	// Only an open order is worth the sale's lock, which buyers could otherwise keep busy with repeats.
	if order != nil && order.IsOpen() {
		order, err = u.Apply(ctx, order.SaleID, order.ID, []string{"id"}, func(book *sale.Book, order *sale.Order) error {
			book.Settle(order)
			if order.Status == sale.OrderPending {
				book.RecordAction(viewer, "orderCancel", order, "Cancelled the order.")
			}
			book.Cancel(order, viewer.ID)
			return nil
		})
	}
	if order == nil {
		return nil, cmp.Or[error](err, sale.ErrNoOrder.At("id"))
	}
	return order, order.CancelRefusal()
}

func (u *Updater) updateBatch(ctx context.Context, saleID uuid.UUID, updates []orderUpdate) ([]updated, error) {
	results, err := u.commitTogether(ctx, saleID, updates)
	if rejected := db.BadData(err) || sale.RefusalsIn(err) != nil; !rejected {
		return results, err
	} else if len(updates) == 1 {
		return []updated{{err: err}}, nil
	}

	// Postgres rejects one of them. Halving the batch keeps it from failing the others.
	results = nil
	for half := range slices.Chunk(updates, (len(updates)+1)/2) {
		some, err := u.updateBatch(ctx, saleID, half)
		if err != nil {
			some = slices.Repeat([]updated{{err: err}}, len(half))
		}
		results = append(results, some...)
	}
	return results, nil
}

func (u *Updater) commitTogether(ctx context.Context, saleID uuid.UUID, updates []orderUpdate) ([]updated, error) {
	ids := make([]uuid.UUID, len(updates))
	for i, update := range updates {
		ids[i] = update.orderID
	}
	results := make([]updated, len(updates))
	_, err := u.committer.Change(ctx, saleID, func(ctx context.Context, tx *db.SaleTx) error {
		orders, err := tx.OrdersByID(ctx, ids...)
		if err != nil {
			return err
		}
		for i, update := range updates {
			if order := orders[update.orderID]; order != nil {
				results[i] = updated{order, update.apply(tx.Book, order)}
			}
		}
		return nil
	})
	return results, err
}
