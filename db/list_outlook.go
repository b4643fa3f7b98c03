package db

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/uptrace/bun"

	"github.com/doorbuster/doorbuster/internal/sale"
)

// ListsReading is some buyers' latest entries, with their sale and its lists at the same instant.
type ListsReading struct {
	// Sale is without its items.
	Sale    *sale.Sale
	Lists   []sale.List
	Entries map[string]*sale.Entry
	// Now is Postgres's clock.
	Now time.Time

	tx bun.Tx
}

// It reads no more entries than the horizon takes, however long the lists are.
const waiters = `
SELECT e.item_no, e.place, e.quantity FROM (
    SELECT item_no, closed_through, total - paid AS units FROM waiting_lists JOIN sale_items USING (sale_id, item_no)
    WHERE sale_id = $1 AND waiting > 0
) ask, LATERAL (` + wantedQuantities + `
    SELECT front.* FROM wanted, LATERAL (
        SELECT * FROM line WHERE quantity = wanted.quantity AND place > ask.closed_through
        ORDER BY place LIMIT (ask.units::bigint + $3::bigint) / nullif(wanted.quantity, 0) + 1
    ) front
    WHERE $2 OR EXISTS (SELECT FROM line WHERE quantity > 1)
) e
ORDER BY e.in_draw DESC, e.rank, e.created_at, e.item_no, e.place`

// Forecast reads the stock and the front of the lists, and plays them forward.
func (r *ListsReading) Forecast(ctx context.Context) (*sale.Forecast, error) {
	var stocks []sale.Stock
	err := r.tx.NewRaw("SELECT total, held, paid FROM sale_items WHERE sale_id = $1 ORDER BY item_no").
		Conn(prepared(r.tx, binaryID(r.Sale.ID))).Scan(ctx, &stocks)
	if err != nil {
		return nil, Failed("read a sale's stock", err)
	}
	var fronts []sale.Waiter
	err = r.tx.NewRaw(waiters).Conn(prepared(r.tx, binaryID(r.Sale.ID), r.Sale.SharesPace(r.Lists), sale.ForecastHorizon)).Scan(ctx, &fronts)
	if err != nil {
		return nil, Failed("read the front of the waiting lists", err)
	}
	return sale.NewForecast(r.Sale, r.Lists, stocks, fronts), nil
}

// AddSeriesUnits gives the entries what their buyers have in the rest of the sale's series.
func (r *ListsReading) AddSeriesUnits(ctx context.Context) error {
	return eachSeriesUnits(ctx, r.tx, r.Sale, slices.Collect(maps.Keys(r.Entries)), forEntries, func(buyerID string, units int) {
		r.Entries[buyerID].UnitsElsewhere = units
	})
}
