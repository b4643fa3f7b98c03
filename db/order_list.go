package db

import (
	"context"

	"github.com/google/uuid"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/doorbuster/doorbuster/internal/paging"
	"github.com/doorbuster/doorbuster/internal/sale"
)

const (
	// The array makes Postgres start from the references' indexes, whatever its statistics say.
	hasReference = `o.id = ANY(ARRAY(
SELECT order_id FROM unnest(?::text[]) AS asked (text), payments p
WHERE lower(p.reference) = lower(asked.text COLLATE "C") OR lower(p.refund_reference COLLATE "C") = lower(asked.text COLLATE "C")))`

	hasPaymentStatus = "EXISTS (SELECT FROM payments p WHERE p.order_id = o.id AND p.status = ?)"

	// indexedTime is what the index orders_by_time holds. It sorts as created_at does.
	indexedTime = "(o.created_at AT TIME ZONE 'UTC')"

	// ordersPerRefund is how many of the newest orders are looked through for each refund that a page needs.
	ordersPerRefund = 200
)

// ListOrders lists up to limit orders that match, newest first.
func (s *Store) ListOrders(ctx context.Context, filter sale.OrderFilter, after paging.Position, limit int) ([]*sale.Order, error) {
	query := selectOrders(s.SQL)
	switch {
	case filter.SaleID != uuid.Nil || filter.BuyerIDs != nil || filter.References != nil:
		query.Apply(newestFirst(after))
	case filter.PaymentStatus != "" && filter.PaymentStatus != sale.PaymentAccepted:
		return s.listRefunds(ctx, filter, after, limit)
	default:
		query.Apply(newestOfAllFirst(after))
	}
	return s.listOrders(ctx, query, filter, limit)
}

// listRefunds looks through the newest orders, which is quick if refunds are common among them, and
// otherwise through the refunds. Left to choose, Postgres walks every order to reach refunds that are all old.
func (s *Store) listRefunds(ctx context.Context, filter sale.OrderFilter, after paging.Position, limit int) ([]*sale.Order, error) {
	newest := s.SQL.NewSelect().TableExpr("orders AS o").ColumnExpr("o.*, " + indexedTime + " AS indexed_time").
		Apply(newestOfAllFirst(after)).Limit(int64(limit * ordersPerRefund))
	// Only the outer query looks up names, so that is done for the page and not for every order that is passed over.
	among := selectOrders(s.SQL).ModelTableExpr("(?) AS o", newest).OrderExpr("indexed_time DESC, o.id DESC")
	if orders, err := s.listOrders(ctx, among, filter, limit); err != nil || len(orders) == limit {
		return orders, err
	}
	refunds := selectOrders(s.SQL).Where("o.id = ANY(ARRAY(SELECT order_id FROM payments WHERE status = ?))", filter.PaymentStatus)
	return s.listOrders(ctx, refunds.Apply(newestFirst(after)), sale.OrderFilter{Status: filter.Status}, limit)
}

func newestFirst(after paging.Position) func(*bun.SelectQuery) *bun.SelectQuery {
	return func(query *bun.SelectQuery) *bun.SelectQuery {
		if after.ID != uuid.Nil {
			query.Where("(o.created_at, o.id) < (?, ?)", after.CreatedAt, after.ID)
		}
		return query.OrderExpr("o.created_at DESC, o.id DESC")
	}
}

// newestOfAllFirst is newestFirst for orders that no other index narrows down.
func newestOfAllFirst(after paging.Position) func(*bun.SelectQuery) *bun.SelectQuery {
	return func(query *bun.SelectQuery) *bun.SelectQuery {
		if after.ID != uuid.Nil {
			query.Where("("+indexedTime+", o.id) < (?::timestamptz AT TIME ZONE 'UTC', ?)", after.CreatedAt, after.ID)
		}
		return query.OrderExpr(indexedTime + " DESC, o.id DESC")
	}
}

func (s *Store) listOrders(ctx context.Context, query *bun.SelectQuery, filter sale.OrderFilter, limit int) ([]*sale.Order, error) {
	if filter.SaleID != uuid.Nil {
		query.Where("o.sale_id = ?", filter.SaleID)
	}
	if filter.BuyerIDs != nil {
		query.Where("o.buyer_id = ANY(?)", pgdialect.Array(filter.BuyerIDs))
	}
	if filter.References != nil {
		query.Where(hasReference, pgdialect.Array(filter.References))
	}
	if filter.Status != "" {
		query.Where("o.status = ?", filter.Status)
	}
	if filter.PaymentStatus != "" {
		query.Where(hasPaymentStatus, filter.PaymentStatus)
	}
	rows, err := scanOrders(ctx, s.log, query.Apply(withPayments).Limit(int64(limit)))
	return convert(rows, (*orderRow).order), Failed("list orders", err)
}
