package db

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/doorbuster/doorbuster/internal/failure"
	"github.com/doorbuster/doorbuster/internal/sale"
)

type listRow struct {
	bun.BaseModel `bun:"waiting_lists,alias:list"`

	SaleID    uuid.UUID `bun:",pk"`
	ItemNo    int       `bun:",pk"`
	Places    int
	Waiting   int
	Served    int
	Withdrawn int
	Vacated   []byte

	Closed        int
	ClosedThrough int
	TooLarge      int
	MaybeClaimed  int
}

type entryRow struct {
	bun.BaseModel `bun:"list_entries,alias:e"`

	SaleID    uuid.UUID
	BuyerID   string
	Number    int `bun:"turn"` // The column counts a buyer's entries. The order of the list is place.
	ID        uuid.UUID
	ItemNo    int
	Quantity  int
	Ticket    string
	Status    sale.EntryStatus
	InDraw    bool
	Place     int
	Rank      int
	OrderID   uuid.UUID
	CreatedAt time.Time
	EditNo    int

	TokenGroups sale.GroupSet

	OrderStatus    sale.OrderStatus `bun:",scanonly"`
	BuyerPaidUnits *int             `bun:",scanonly"`
	BuyerHeldUnits *int             `bun:",scanonly"`

	BuyerUnits      int    `bun:",scanonly"`
	QueuedUnits     int    `bun:",scanonly"`
	ItemUnits       int    `bun:",scanonly"`
	QueuedItemUnits int    `bun:",scanonly"`
	ProductName     string `bun:",scanonly"`
}

const entryColumns = `e.sale_id, e.buyer_id, e.turn, e.id, e.item_no, e.quantity, e.ticket, e.status, e.in_draw, e.place, e.rank,
    e.order_id, e.created_at, e.edit_no, e.token_groups`

func (r *entryRow) entry() *sale.Entry {
	return &sale.Entry{
		EntryKey: sale.EntryKey{SaleID: r.SaleID, BuyerID: r.BuyerID}, Number: r.Number, ID: r.ID, ItemNo: r.ItemNo, Quantity: r.Quantity,
		Ticket: r.Ticket, Status: r.Status, InDraw: r.InDraw, Place: r.Place, Rank: r.Rank, OrderID: r.OrderID, CreatedAt: r.CreatedAt,
		EditNo: r.EditNo, BuyerUnits: r.BuyerUnits, TokenGroups: r.TokenGroups,
	}
}

// readLists gives a list for each of the sale's items, by number. If it was read without its items,
// they go up to the last that has had an entry.
func readLists(ctx context.Context, tx bun.Tx, of *sale.Sale) ([]sale.List, error) {
	var rows []listRow
	if err := tx.NewSelect().Conn(prepared(tx, binaryID(of.ID))).Model(&rows).Where("sale_id = $1").Scan(ctx); err != nil {
		return nil, Failed("read waiting lists", err)
	}
	count := len(of.Items)
	for _, row := range rows {
		count = max(count, row.ItemNo+1)
	}
	lists := make([]sale.List, count)
	for _, row := range rows {
		list := &lists[row.ItemNo]
		list.Places, list.Waiting, list.Served, list.Withdrawn = row.Places, row.Waiting, row.Served, row.Withdrawn
		list.Closed, list.ClosedThrough, list.TooLarge, list.MaybeClaimed = row.Closed, row.ClosedThrough, row.TooLarge, row.MaybeClaimed
		if row.Vacated == nil {
			continue
		}
		if err := readVacated(list, row.Vacated); err != nil {
			return nil, failure.DamagedSale(of.ID, err)
		}
	}
	return lists, nil
}

const latestEntries = `
SELECT ` + entryColumns + `, (SELECT units FROM buyers WHERE sale_id = $1 AND buyer_id = e.buyer_id) AS buyer_units
FROM unnest($2::text[]) AS asked (buyer_id),
LATERAL (SELECT * FROM list_entries WHERE sale_id = $1 AND buyer_id = asked.buyer_id ORDER BY turn DESC LIMIT 1) e`

const anyEntry = `
SELECT EXISTS (SELECT FROM unnest(?1::text[]) AS asked (buyer_id),
LATERAL (SELECT FROM list_entries WHERE sale_id = ?0 AND buyer_id = asked.buyer_id LIMIT 1) e)`

// AnyEntered reports whether any of the buyers has ever had an entry in the sale.
func (s *Store) AnyEntered(ctx context.Context, saleID uuid.UUID, buyerIDs []string) (entered bool, err error) {
	err = s.SQL.NewRaw(anyEntry, saleID, pgdialect.Array(buyerIDs)).Scan(ctx, &entered)
	return entered, Failed("look for entries", err)
}

// readLatest reads the latest entry of each of the buyers who has one, with its position or its order.
func readLatest(ctx context.Context, tx bun.Tx, of *sale.Sale, lists []sale.List, buyerIDs []string) (map[string]*sale.Entry, error) {
	var rows []entryRow
	if err := tx.NewRaw(latestEntries).Conn(prepared(tx, binaryID(of.ID), buyerIDs)).Scan(ctx, &rows); err != nil {
		return nil, Failed("read entries", err)
	}
	entries, err := completeEntries(ctx, tx, of, lists, rows)
	byBuyer := make(map[string]*sale.Entry, len(entries))
	for _, entry := range entries {
		byBuyer[entry.BuyerID] = entry
	}
	return byBuyer, err
}

// completeEntries gives entries as their buyers see them, each with its position or its order.
func completeEntries(ctx context.Context, tx bun.Tx, of *sale.Sale, lists []sale.List, rows []entryRow) (entries []*sale.Entry, _ error) {
	var orderIDs []uuid.UUID
	for i := range rows {
		entry, err := rows[i].completeEntry(of, lists)
		if err != nil {
			return nil, err
		}
		if entries = append(entries, entry); entry.Status == sale.EntryServed {
			orderIDs = append(orderIDs, entry.OrderID)
		}
	}
	if len(orderIDs) == 0 {
		return entries, nil
	}
	orders, err := readOrders(ctx, tx, orderIDs)
	for _, entry := range entries {
		entry.Order = orders[entry.OrderID]
	}
	return entries, err
}

func (r *entryRow) completeEntry(of *sale.Sale, lists []sale.List) (*sale.Entry, error) {
	entry := r.entry()
	if entry.ItemNo < 0 || entry.ItemNo >= len(lists) {
		return nil, failure.Damaged("entry %s: its sale has no list for item %d", entry.ID, entry.ItemNo)
	}
	of.CompleteEntry(entry, &lists[entry.ItemNo])
	entry.BuyerPaidUnits, entry.BuyerHeldUnits = r.BuyerPaidUnits, r.BuyerHeldUnits
	return entry, nil
}

// LatestEntries reads the latest entry of each of the buyers who has one. Unless more is nil, it can read on at the same instant.
func (s *Store) LatestEntries(ctx context.Context, saleID uuid.UUID, buyerIDs []string, more func(context.Context, *ListsReading) error) (*ListsReading, error) {
	read := &ListsReading{}
	return read, s.transact(ctx, oneSnapshot, func(tx bun.Tx) error {
		row, err := scanSale(ctx, tx.NewSelect().Conn(prepared(tx, binaryID(saleID))).
			ColumnExpr("?TableColumns, statement_timestamp() AS now, "+changeSettings).Where("id = $1"), saleID)
		if err != nil {
			return err
		}
		read.Sale, read.Now, read.tx = row.sale(), row.Now, tx
		if read.Lists, err = readLists(ctx, tx, read.Sale); len(read.Lists) == 0 {
			return err
		}
		if read.Entries, err = readLatest(ctx, tx, read.Sale, read.Lists, buyerIDs); err != nil || more == nil {
			return err
		}
		return more(ctx, read)
	})
}

// Lists reads the list of each item.
func (s *Snapshot) Lists(ctx context.Context) ([]sale.List, error) {
	return readLists(ctx, s.tx, s.Sale)
}

// EachEntry visits every entry as it is stored, by buyer and then by number.
func (s *Snapshot) EachEntry(ctx context.Context, visit func(*sale.Entry)) error {
	query := s.tx.NewSelect().Model((*entryRow)(nil)).Where("sale_id = ?", s.Sale.ID).Order("buyer_id", "turn")
	return stream(ctx, query, func(row *entryRow) error {
		visit(row.entry())
		return nil
	})
}

// ListedSale is a sale, without its items, that has entries waiting or items withheld.
type ListedSale struct {
	*sale.Sale

	// Places counts all the entries that it has ever taken.
	Places int
	// HasFreeUnitsInDemand is true if some item has both entries waiting and units that are neither held nor paid.
	HasFreeUnitsInDemand bool
	// Now is Postgres's clock, which closes the lists.
	Now time.Time
}

const listTotals = `LATERAL (
    SELECT coalesce(sum(list.places), 0) AS places,
           coalesce(bool_or(list.waiting > 0 AND item.held + item.paid < item.total), false) AS free_in_demand
    FROM waiting_lists list JOIN sale_items item USING (sale_id, item_no) WHERE sale_id = sale.id
) totals`

type listedSaleRow struct {
	saleRow

	Places       int
	FreeInDemand bool
}

// SalesWithLists reads, in one statement, the listed sales, less the draws that start after the given time.
func (s *Store) SalesWithLists(ctx context.Context, startBy time.Time) ([]ListedSale, error) {
	query := s.SQL.NewSelect().TableExpr("sales AS sale").TableExpr(listTotals).ColumnExpr("sale.*, totals.*, now() AS now").
		Where("(sale.waiting > 0 OR withheld <> '') AND (starts_at <= ? OR mode <> 'DRAW')", startBy)
	rows, err := scanAround(ctx, query, func(row *listedSaleRow, err error) { logDamage(ctx, s.log, failure.DamagedSale(row.ID, err)) })
	return convert(rows, func(row *listedSaleRow) ListedSale {
		return ListedSale{Sale: row.sale(), Places: row.Places, HasFreeUnitsInDemand: row.FreeInDemand, Now: row.Now}
	}), Failed("find waiting lists", err)
}
