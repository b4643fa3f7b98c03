package views

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/doorbuster/doorbuster/internal/engine/lists"
	"github.com/doorbuster/doorbuster/internal/engine/live"
	"github.com/doorbuster/doorbuster/internal/engine/orders"
	"github.com/doorbuster/doorbuster/internal/observe"
	"github.com/doorbuster/doorbuster/internal/sale"
	"github.com/doorbuster/doorbuster/lua"
)

func saleSource(sales *Sales, gates *lua.Gates) live.Source[uuid.UUID, *sale.View] {
	return live.Source[uuid.UUID, *sale.View]{
		Read: func(ctx context.Context, ids []uuid.UUID) (map[uuid.UUID]*sale.View, error) {
			views, err := sales.all(ctx, ids)
			byID := make(map[uuid.UUID]*sale.View, len(views))
			for _, view := range views {
				if view != nil {
					byID[view.ID] = view
				}
			}
			return byID, err
		},
		Newer: func(next, last *sale.View) bool {
			// Losing the counts is no news: the subscriber keeps the last ones until the status changes.
			return next.Serial > last.Serial && next.Version >= last.Version && (next.Counted() || next.Status != last.Status)
		},
		ChangesIn: func(view *sale.View) (time.Duration, bool) {
			if view.Status == sale.StatusScheduled {
				return view.StartsAt.Sub(gates.Now()), true
			}
			return view.EndsAt.Sub(gates.Now()), view.Status == sale.StatusOpen || view.Status == sale.StatusPaused
		},
		Pause: func(_, sent int) time.Duration { return max(leastPause, time.Duration(sent)*pausePerSubscriber) },
	}
}

func orderSource(reader *orders.Reader, observer *observe.Observer) live.Source[uuid.UUID, *sale.Order] {
	return live.Source[uuid.UUID, *sale.Order]{
		Read:  reader.All,
		Marks: reader.Marks,
		Newer: func(next, last *sale.Order) bool { return next.Version > last.Version },
		Sent:  observer.Pushed,
		// Its buyer is waiting, so only the hub's own rest delays the next.
		Pause: func(_, _ int) time.Duration { return 0 },
	}
}

func entrySource(reader *lists.Reader) live.Source[sale.EntryKey, *sale.Entry] {
	return live.Source[sale.EntryKey, *sale.Entry]{
		Read: func(ctx context.Context, keys []sale.EntryKey) (map[sale.EntryKey]*sale.Entry, error) {
			buyersBySale := map[uuid.UUID][]string{}
			for _, key := range keys {
				buyersBySale[key.SaleID] = append(buyersBySale[key.SaleID], key.BuyerID)
			}
			read := make(map[sale.EntryKey]*sale.Entry, len(keys))
			var errs []error
			for saleID, buyerIDs := range buyersBySale {
				entries, err := reader.All(ctx, saleID, buyerIDs)
				if err != nil {
					errs = append(errs, err)
					continue
				}
				for _, entry := range entries {
					if entry != nil {
						read[entry.EntryKey] = entry
					}
				}
			}
			return read, errors.Join(errs...)
		},
		Marks: reader.Marks,
		Newer: (*sale.Entry).Follows,
		// A notice names a sale, and any of its entries may have moved.
		Group: func(key sale.EntryKey) sale.EntryKey { return sale.EntryKey{SaleID: key.SaleID} },
		Pause: func(read, _ int) time.Duration {
			return max(leastPause, min(time.Duration(read)*pausePerFirstEntry, positionPause), time.Duration(read)*pausePerEntry)
		},
	}
}
