package db

import (
	"context"
	"slices"

	"github.com/doorbuster/doorbuster/internal/sale"
)

// ReadLists gives the book its lists, unless it has them.
func (t *SaleTx) ReadLists(ctx context.Context) (err error) {
	if t.Book.Lists == nil {
		t.Book.Lists, err = readLists(ctx, t.SQL, t.Sale)
	}
	return err
}

// LatestEntries reads all that the book needs to let these buyers join or withdraw.
func (t *SaleTx) LatestEntries(ctx context.Context, buyerIDs []string) (map[string]*sale.Entry, error) {
	if err := t.ReadLists(ctx); err != nil {
		return nil, err
	}
	if err := t.noteBuyers(ctx, buyerIDs); err != nil {
		return nil, err
	}
	if err := t.noteAccess(ctx, buyerIDs); err != nil {
		return nil, err
	}
	if err := t.noteSeriesUnits(ctx, buyerIDs, forEntries); err != nil {
		return nil, err
	}
	return readLatest(ctx, t.SQL, t.Sale, t.Book.Lists, buyerIDs)
}

func (t *SaleTx) noteBuyers(ctx context.Context, buyerIDs []string) error {
	if t.Sale.Draw.Pending() {
		// Nobody has units before the draw.
		return nil
	}
	var rows []struct {
		BuyerID string
		Units   int
	}
	err := t.SQL.NewRaw(`SELECT b.* FROM unnest($2::text[]) AS asked (buyer_id),
		LATERAL (SELECT buyer_id, units FROM buyers WHERE sale_id = $1 AND buyer_id = asked.buyer_id LIMIT 1) b`).
		Conn(prepared(t.SQL, binaryID(t.Sale.ID), buyerIDs)).Scan(ctx, &rows)
	for _, row := range rows {
		t.Book.NoteBuyer(row.BuyerID, row.Units)
	}
	if err != nil {
		return Failed("read buyers", err)
	}
	return t.noteItemUnits(ctx, buyerIDs)
}

// WaitingEntries reads the fronts of several lists in one statement, each in order.
func (t *SaleTx) WaitingEntries(ctx context.Context, fronts []sale.Front) ([]sale.Candidate, error) {
	var rows []entryRow
	err := t.SQL.NewRaw(waitingEntries).Conn(prepared(t.SQL, binaryID(t.Sale.ID),
		convert(fronts, func(f *sale.Front) int { return f.ItemNo }),
		convert(fronts, func(f *sale.Front) int { return f.Behind }),
		convert(fronts, func(f *sale.Front) int { return f.Units }),
		convert(fronts, func(f *sale.Front) int { return f.Limit }),
	)).Scan(ctx, &rows)
	if err != nil {
		return nil, Failed("read the front of a waiting list", err)
	}
	buyerIDs := convert(rows, func(row *entryRow) string { return row.BuyerID })
	if err := t.noteAccess(ctx, buyerIDs); err != nil {
		return nil, err
	}
	if err := t.noteSeriesUnits(ctx, buyerIDs, forHolds); err != nil {
		return nil, err
	}
	oldestTerms := t.Sale.EditNo
	candidates := convert(rows, func(row *entryRow) sale.Candidate {
		oldestTerms = min(oldestTerms, row.EditNo)
		return sale.Candidate{
			Entry: row.entry(), Units: row.BuyerUnits, QueuedUnits: row.QueuedUnits,
			ItemUnits: row.ItemUnits, QueuedItemUnits: row.QueuedItemUnits, ProductName: row.ProductName,
		}
	})
	return candidates, t.readTermsSince(ctx, oldestTerms)
}

// The index is by quantity and then by place, so a query takes the front of each quantity that is wanted, up to
// ask.units. Then the last unit does not cost a walk past thousands who want two.
const wantedQuantities = `
    WITH RECURSIVE line AS NOT MATERIALIZED (
        SELECT * FROM list_entries WHERE sale_id = $1 AND item_no = ask.item_no AND status = 'WAITING' AND place > 0
    ), wanted (quantity) AS (
        SELECT 0
        UNION ALL
        SELECT (SELECT min(quantity) FROM line WHERE quantity > wanted.quantity AND quantity <= ask.units) FROM wanted WHERE quantity IS NOT NULL
    )`

const waitingEntries = `
SELECT ` + entryColumns + `, ordered.*, ask.product_name,
       (SELECT units FROM buyers b WHERE b.sale_id = e.sale_id AND b.buyer_id = e.buyer_id) AS buyer_units
FROM (
    SELECT *, item_name_at($1, item_no, 'infinity') AS product_name
    FROM unnest($2::smallint[], $3::integer[], $4::integer[], $5::integer[]) AS asked (item_no, behind, units, most) OFFSET 0
) ask, LATERAL (` + wantedQuantities + `
    SELECT front.* FROM wanted,
    LATERAL (SELECT * FROM line WHERE quantity = wanted.quantity AND place > ask.behind ORDER BY place LIMIT ask.most) front
    ORDER BY place LIMIT ask.most
) e, LATERAL (
    SELECT sum(o.quantity) FILTER (WHERE o.sale_id = $1 AND o.status = 'QUEUED') AS queued_units,
           sum(o.quantity) FILTER (WHERE o.sale_id = $1 AND o.item_no = e.item_no AND o.status = 'QUEUED') AS queued_item_units,
           sum(o.quantity) FILTER (WHERE o.sale_id = $1 AND o.item_no = e.item_no AND o.status IN ('PENDING_PAYMENT', 'PAID')) AS item_units
    FROM orders o WHERE o.buyer_id = e.buyer_id
) ordered
ORDER BY place`

const tooLargeEntries = `
SELECT e.* FROM unnest(?1::smallint[], ?2::integer[], ?3::integer[]) AS ask (item_no, total, behind), LATERAL (
    SELECT * FROM list_entries
    WHERE sale_id = ?0 AND item_no = ask.item_no AND status = 'WAITING' AND place > 0 AND quantity > ask.total AND place > ask.behind
    ORDER BY quantity, place LIMIT ?4
) e LIMIT ?4`

// TooLargeEntries reads up to limit waiting entries that want more units than the book has for their item.
func (t *SaleTx) TooLargeEntries(ctx context.Context, limit int) ([]*sale.Entry, error) {
	items := slices.DeleteFunc(slices.Clone(t.Sale.Items), func(item sale.Item) bool { return t.Book.Lists[item.No].Waiting == 0 })
	var rows []entryRow
	err := t.SQL.NewRaw(tooLargeEntries, t.Sale.ID,
		Column(items, func(i *sale.Item) int { return i.No }),
		Column(items, func(i *sale.Item) int { return i.Stock.Total }),
		Column(items, func(i *sale.Item) int { return t.Book.Lists[i.No].ClosedThrough }), limit,
	).Scan(ctx, &rows)
	return convert(rows, (*entryRow).entry), Failed("find entries that want too much", err)
}
