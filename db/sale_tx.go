package db

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/uptrace/bun"

	"github.com/doorbuster/doorbuster/internal/sale"
)

// SaleTx is a transaction that holds one sale's lock. Its methods read rows, its Book changes them in
// memory, and Write stores that. commit.Committer takes one through those steps.
type SaleTx struct {
	Book *sale.Book
	// Sale is the book's.
	Sale *sale.Sale
	// SQL is for jobs and an integration's own rows, which must commit with the change.
	SQL bun.Tx

	integrations []Integration
	anyBlocks    bool
	unlock       func()
	log          *slog.Logger
}

// LockSale begins a transaction that has the sale's row locked. The caller must Close it.
func (s *Store) LockSale(ctx context.Context, saleID uuid.UUID) (*SaleTx, error) {
	// Waiting here, not in Postgres, keeps a busy sale from taking every connection in the pool.
	stored, _ := s.saleLocks.LoadOrStore(saleID, make(chan struct{}, 1))
	lock, _ := stored.(chan struct{})
	select {
	case lock <- struct{}{}:
	case <-ctx.Done():
		return nil, Failed("wait for a sale's lock", ctx.Err())
	}
	unlock := sync.OnceFunc(func() { <-lock })

	tx, err := s.SQL.BeginTx(ctx, readCommitted)
	if err != nil {
		unlock()
		return nil, Failed("begin", err)
	}
	locked := &SaleTx{SQL: tx, unlock: unlock, log: s.log}
	if err := locked.openBook(ctx, saleID); err != nil {
		locked.Close()
		return nil, err
	}
	return locked, nil
}

// Commit makes what was written last, and releases the lock.
func (t *SaleTx) Commit() error {
	defer t.unlock()
	return Failed("commit", t.SQL.Commit())
}

// Close rolls back, unless the transaction has committed.
func (t *SaleTx) Close() {
	_ = t.SQL.Rollback()
	t.unlock()
}

// changeSettings rule out whole-table scans, because a sale outgrows the table's statistics in seconds, and plans made
// for an empty table are quadratic. A prepared statement is planned once. This rides along with the lock, to save a round trip.
const changeSettings = `set_config('enable_seqscan', 'off', true) || set_config('enable_bitmapscan', 'off', true) ||
	set_config('jit', 'off', true) || set_config('plan_cache_mode', 'force_generic_plan', true) AS _settings`

func (t *SaleTx) openBook(ctx context.Context, saleID uuid.UUID) error {
	// NO KEY UPDATE leaves other processes free to insert claims meanwhile.
	ofSale := prepared(t.SQL, binaryID(saleID))
	row, err := scanSale(ctx, t.SQL.NewSelect().Conn(ofSale).ColumnExpr("?TableColumns, "+withIntegrations+", "+changeSettings).
		Where("id = $1").For("NO KEY UPDATE"), saleID)
	if err != nil {
		return err
	}
	var items []itemRow
	err = t.SQL.NewSelect().Conn(ofSale).Model(&items).ColumnExpr("?TableColumns, statement_timestamp() AS now, " + withAnyBlocks).
		Where("sale_id = $1").Order("item_no").Scan(ctx)
	if err != nil {
		return Failed("read a sale's items", err)
	}
	if len(items) == 0 {
		return ErrNoSale
	} else if err := checkItems(saleID, items); err != nil {
		return err
	}
	t.Sale, t.integrations = row.withItems(items), row.Integrations
	t.Book, t.anyBlocks = sale.NewBook(t.Sale, items[0].Now), items[0].AnyBlocks
	return nil
}

// OrdersByID reads those of the sale's orders that exist, with their payments. Read each order once.
// It fails if one of them is damaged, since to leave that out would say that it does not exist.
func (t *SaleTx) OrdersByID(ctx context.Context, ids ...uuid.UUID) (map[uuid.UUID]*sale.Order, error) {
	asked := prepared(t.SQL, convert(ids, func(id *uuid.UUID) pgtype.UUID { return binaryID(*id) }))
	orders, damaged, err := t.soundOrders(ctx, selectOrders(t.SQL).Conn(asked).Apply(withPayments, withBuyerUnits).Where("o.id = ANY($1)"))
	for _, cause := range damaged {
		err = errors.Join(err, cause)
	}
	byID := make(map[uuid.UUID]*sale.Order, len(orders))
	for _, order := range orders {
		if order.SaleID == t.Sale.ID {
			byID[order.ID] = order
		}
	}
	return byID, err
}

// QueuedOrders reads the oldest queued orders, without payments. Unless before is zero, it leaves
// out those that were placed later.
func (t *SaleTx) QueuedOrders(ctx context.Context, before time.Time, limit int) ([]*sale.Order, error) {
	placedBefore := pgtype.Timestamptz{Time: before, Valid: true}
	if before.IsZero() {
		placedBefore.InfinityModifier = pgtype.Infinity
	}
	return t.orders(ctx, selectOrders(t.SQL).Conn(prepared(t.SQL, binaryID(t.Sale.ID), placedBefore)).
		Where("o.sale_id = $1 AND o.status = 'QUEUED' AND o.created_at < $2").Order("o.created_at").Limit(int64(limit)))
}

// HoldsDueBy reads the holds that may be released by the given time, without payments.
func (t *SaleTx) HoldsDueBy(ctx context.Context, due time.Time, limit int) ([]*sale.Order, error) {
	return t.orders(ctx, selectOrders(t.SQL).
		Where("o.sale_id = ? AND o.status = 'PENDING_PAYMENT' AND o.expires_at <= ?", t.Sale.ID, due).
		Where("? <= ?", releaseTime(), due).
		Order("o.expires_at").Limit(int64(limit)))
}

// orders passes over damaged orders, so that the sale's others are still settled, extended and expired.
func (t *SaleTx) orders(ctx context.Context, query *bun.SelectQuery) ([]*sale.Order, error) {
	for query.Apply(withBuyerUnits); ; {
		orders, damaged, err := t.soundOrders(ctx, query)
		if err != nil || len(damaged) == 0 {
			return orders, err
		}
		// Reading again fills the page, and callers take a short one for the last.
		query.Where("o.id <> ALL(?)", IDArray(slices.Collect(maps.Keys(damaged))))
	}
}

func withBuyerUnits(query *bun.SelectQuery) *bun.SelectQuery {
	return query.ColumnExpr("(SELECT units FROM buyers b WHERE b.sale_id = o.sale_id AND b.buyer_id = o.buyer_id) AS buyer_units")
}

// soundOrders gives the orders that the book can work with, and what is wrong with each of the others.
func (t *SaleTx) soundOrders(ctx context.Context, query *bun.SelectQuery) (orders []*sale.Order, damaged map[uuid.UUID]error, _ error) {
	damaged = map[uuid.UUID]error{}
	note := func(row *orderRow, cause error) {
		damaged[row.ID] = damagedOrder(row.ID, cause)
		logDamage(ctx, t.log, damaged[row.ID])
	}
	rows, err := scanAround(ctx, query, note)
	if err != nil {
		return nil, nil, Failed("read orders", err)
	}
	var buyerIDs, queuedBuyerIDs []string
	oldestTerms := t.Sale.EditNo
	for i := range rows {
		row := &rows[i]
		if row.SaleID == t.Sale.ID && !t.Sale.HasItem(row.ItemNo) {
			note(row, noSuchItem(row.ItemNo))
			if row.Status != sale.OrderQueued {
				continue
			}
			// It has no units yet, so the book can fail it, which tells its buyer and frees its claim.
			delete(damaged, row.ID)
		}
		t.Book.NoteBuyer(row.BuyerID, row.BuyerUnits)
		orders, buyerIDs = append(orders, row.order()), append(buyerIDs, row.BuyerID)
		if row.Status == sale.OrderQueued {
			oldestTerms, queuedBuyerIDs = min(oldestTerms, row.EditNo), append(queuedBuyerIDs, row.BuyerID)
		}
	}
	if err := t.noteAccess(ctx, queuedBuyerIDs); err != nil {
		return nil, nil, err
	}
	if err := t.readTermsSince(ctx, oldestTerms); err != nil {
		return nil, nil, err
	}
	if err := t.noteSeriesUnits(ctx, queuedBuyers(orders), forHolds); err != nil {
		return nil, nil, err
	}
	return orders, damaged, t.noteItemUnits(ctx, buyerIDs)
}

// QueuedUnits counts the units in queued orders, by item.
func (t *SaleTx) QueuedUnits(ctx context.Context) (map[int]int, error) {
	var rows []struct{ ItemNo, Units int }
	err := t.SQL.NewRaw("SELECT item_no, sum(quantity) AS units FROM orders WHERE sale_id = ? AND status = 'QUEUED' GROUP BY item_no",
		t.Sale.ID).Scan(ctx, &rows)
	queued := make(map[int]int, len(rows))
	for _, row := range rows {
		queued[row.ItemNo] = row.Units
	}
	return queued, Failed("count queued units", err)
}

// AddPayments gives orders that were read without their payments those that are stored.
func (t *SaleTx) AddPayments(ctx context.Context, orders map[uuid.UUID]*sale.Order) error {
	if len(orders) == 0 {
		return nil
	}
	var rows []paymentRow
	err := t.SQL.NewSelect().Model(&rows).Where("order_id = ANY(?)", IDArray(slices.Collect(maps.Keys(orders)))).Order("received_at").Scan(ctx)
	for _, row := range rows {
		order := orders[row.OrderID]
		order.Payments = append(order.Payments, row.payment())
	}
	return Failed("read orders' payments", err)
}
