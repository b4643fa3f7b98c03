package db

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/uptrace/bun"

	"github.com/doorbuster/doorbuster/internal/sale"
)

// entryColumn is convert for entries, which the book keeps by pointer.
func entryColumn[Field any](entries []*sale.Entry, field func(*sale.Entry) Field) []Field {
	return convert(entries, func(entry **sale.Entry) Field { return field(*entry) })
}

func (t *SaleTx) insertEntries(ctx context.Context) error {
	if len(t.Book.Joined) == 0 {
		return nil
	}
	_, err := t.SQL.Tx.ExecContext(ctx, `
INSERT INTO list_entries (sale_id, created_at, edit_no, buyer_id, turn, id, item_no, quantity, ticket, in_draw, place, token_groups)
SELECT $1::uuid, $2::timestamptz, $3::integer, *
FROM unnest($4::text[], $5::integer[], $6::uuid[], $7::smallint[], $8::integer[], $9::text[], $10::boolean[], $11::integer[], $12::bigint[])`,
		binaryID(t.Sale.ID), t.Book.Now, t.Sale.EditNo,
		entryColumn(t.Book.Joined, func(e *sale.Entry) string { return e.BuyerID }),
		entryColumn(t.Book.Joined, func(e *sale.Entry) int { return e.Number }),
		entryColumn(t.Book.Joined, func(e *sale.Entry) pgtype.UUID { return binaryID(e.ID) }),
		entryColumn(t.Book.Joined, func(e *sale.Entry) int { return e.ItemNo }),
		entryColumn(t.Book.Joined, func(e *sale.Entry) int { return e.Quantity }),
		entryColumn(t.Book.Joined, func(e *sale.Entry) string { return e.Ticket }),
		entryColumn(t.Book.Joined, func(e *sale.Entry) bool { return e.InDraw }),
		entryColumn(t.Book.Joined, func(e *sale.Entry) int { return e.Place }),
		entryColumn(t.Book.Joined, func(e *sale.Entry) int64 { return int64(e.TokenGroups) }),
	)
	return Failed("insert entries", err)
}

// sameEntry finds each row in a subquery of its own. As a plain join, stale statistics would have
// Postgres walk all of the sale's entries for every batch.
const sameEntry = `e.ctid = (SELECT ctid FROM list_entries WHERE sale_id = $1 AND buyer_id = c.buyer_id AND turn = c.turn)`

// updateEntries is guarded, so an entry could not be served twice even if the book's rules allowed it.
func (t *SaleTx) updateEntries(ctx context.Context) error {
	entries := slices.Concat(t.Book.Withdrawn, t.Book.Served, t.Book.TooLarge)
	if len(entries) == 0 {
		return nil
	}
	result, err := t.SQL.Tx.ExecContext(ctx, `
UPDATE list_entries e SET status = c.status, in_draw = c.in_draw, order_id = c.order_id
FROM unnest($2::text[], $3::integer[], $4::text[], $5::boolean[], $6::uuid[]) AS c (buyer_id, turn, status, in_draw, order_id)
WHERE e.status = 'WAITING' AND `+sameEntry,
		binaryID(t.Sale.ID),
		entryColumn(entries, func(e *sale.Entry) string { return e.BuyerID }),
		entryColumn(entries, func(e *sale.Entry) int { return e.Number }),
		entryColumn(entries, func(e *sale.Entry) string { return string(e.Status) }),
		entryColumn(entries, func(e *sale.Entry) bool { return e.InDraw }),
		entryColumn(entries, func(e *sale.Entry) pgtype.UUID { return binaryID(e.OrderID) }),
	)
	return updatedAll("write entries", len(entries), result, err)
}

// insertServedOrders stores orders that were never queued.
func (t *SaleTx) insertServedOrders(ctx context.Context) error {
	if len(t.Book.Served) == 0 {
		return nil
	}
	rows := convert(t.Book.Served, func(entry **sale.Entry) orderRow {
		order := (*entry).Order
		return orderRow{
			ID: order.ID, SaleID: order.SaleID, ItemNo: order.ItemNo, BuyerID: order.BuyerID, Quantity: order.Quantity,
			UnitPrice: order.UnitPrice.Minor, Currency: order.UnitPrice.Currency, ProductName: order.ProductName, EditNo: order.EditNo,
			Status: order.Status, Version: order.Version, CreatedAt: order.CreatedAt, ExpiresAt: order.ExpiresAt, TokenGroups: order.TokenGroups,
		}
	})
	_, err := t.SQL.NewInsert().Model(&rows).Returning("NULL").Exec(ctx)
	return Failed("insert the orders of a waiting list", err)
}

// updateLists stores the counters in the sale's row, and each item's list that has changed.
func (t *SaleTx) updateLists(ctx context.Context) error {
	if !t.Book.MovesLists() {
		return nil
	}
	// Values are part of a statement's text, which Postgres may log. So the seed is sent only once.
	draw := t.Sale.Draw
	if t.Book.Before.Draw.Seed != "" {
		draw.Seed = ""
	}
	query := t.SQL.NewUpdate().Table("sales").Where("id = ?", t.Sale.ID).
		Set("waiting = ?, lists_closed = ?, draw = draw || ?::jsonb", t.Sale.Waiting, t.Sale.ListsClosed, draw).
		Set("last_turn_at = ?, turn_waits = ?", bun.NullTime{Time: t.Sale.LastTurnAt}, t.Sale.TurnWaits)
	rows, err := t.changedLists()
	if err != nil {
		return err
	} else if len(rows) > 0 {
		query.With("lists", t.SQL.NewInsert().Model(&rows).On("CONFLICT (sale_id, item_no) DO UPDATE").Set(`
			places = EXCLUDED.places, waiting = EXCLUDED.waiting, served = EXCLUDED.served, withdrawn = EXCLUDED.withdrawn,
			too_large = EXCLUDED.too_large, maybe_claimed = EXCLUDED.maybe_claimed,
			closed = EXCLUDED.closed, closed_through = EXCLUDED.closed_through, vacated = coalesce(EXCLUDED.vacated, list.vacated)`))
	}
	_, err = query.Exec(ctx)
	return Failed("write waiting lists", err)
}

// changedLists leaves out the bitmap of a list in which no place has been vacated.
func (t *SaleTx) changedLists() (rows []listRow, err error) {
	anyLeft := map[int]bool{}
	for _, no := range t.Book.ChangedLists {
		anyLeft[no] = false
	}
	for _, entry := range slices.Concat(t.Book.Joined, t.Book.Withdrawn, t.Book.Served, t.Book.TooLarge) {
		anyLeft[entry.ItemNo] = anyLeft[entry.ItemNo] || entry.Status != sale.EntryWaiting
	}
	for no, left := range anyLeft {
		list := &t.Book.Lists[no]
		row := listRow{
			SaleID: t.Sale.ID, ItemNo: no, Places: list.Places, Waiting: list.Waiting, Served: list.Served, Withdrawn: list.Withdrawn,
			Closed: list.Closed, ClosedThrough: list.ClosedThrough, TooLarge: list.TooLarge, MaybeClaimed: list.MaybeClaimed,
		}
		if left {
			if row.Vacated, err = list.Vacated.MarshalBinary(); err != nil {
				return nil, err
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}
