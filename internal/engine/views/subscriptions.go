package views

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/doorbuster/doorbuster/db"
	"github.com/doorbuster/doorbuster/internal/engine/access"
	"github.com/doorbuster/doorbuster/internal/engine/lists"
	"github.com/doorbuster/doorbuster/internal/engine/live"
	"github.com/doorbuster/doorbuster/internal/engine/orders"
	"github.com/doorbuster/doorbuster/internal/failure"
	"github.com/doorbuster/doorbuster/internal/loop"
	"github.com/doorbuster/doorbuster/internal/observe"
	"github.com/doorbuster/doorbuster/internal/sale"
	"github.com/doorbuster/doorbuster/lua"
)

const (
	// After a push of a sale, changes are merged for a while that grows with the audience, so that
	// watching a sale never takes the processor from buying in it.
	leastPause         = 50 * time.Millisecond
	pausePerSubscriber = 100 * time.Microsecond
	// One entry that leaves moves all behind it, so all of a sale's watched entries are read together.
	// The pause that follows bounds what that costs Postgres.
	pausePerEntry = 200 * time.Microsecond
	// Nobody follows a position that moves more often than positionPause, so the pause grows faster up to that.
	pausePerFirstEntry = 2 * time.Millisecond
	positionPause      = 250 * time.Millisecond

	reconnectDelay = 250 * time.Millisecond
)

// Subscriptions pushes sales, orders, entries and access to this process's subscribers. Each Watch method
// gives the current state and then each newer one, until its context ends.
type Subscriptions struct {
	gates   *lua.Gates
	sales   *Sales
	orders  *orders.Reader
	entries *lists.Reader
	log     *slog.Logger

	saleHub  *live.Hub[uuid.UUID, *sale.View]
	listHub  *live.Hub[struct{}, string]
	orderHub *live.Hub[uuid.UUID, *sale.Order]
	entryHub *live.Hub[sale.EntryKey, *sale.Entry]

	eligibility *access.Eligibility
	accessHub   *live.Hub[access.Key, *sale.Access]
}

// NewSubscriptions makes Subscriptions. They push nothing but first states until Run is called.
func NewSubscriptions(gates *lua.Gates, sales *Sales, orders *orders.Reader, entries *lists.Reader, eligibility *access.Eligibility,
	observer *observe.Observer, log *slog.Logger,
) *Subscriptions {
	return &Subscriptions{
		gates: gates, sales: sales, orders: orders, entries: entries, log: log,
		saleHub:  live.NewHub(saleSource(sales, gates), log),
		listHub:  live.NewHub(listSource(sales), log),
		orderHub: live.NewHub(orderSource(orders, observer), log),
		entryHub: live.NewHub(entrySource(entries), log),

		eligibility: eligibility, accessHub: live.NewHub(accessSource(eligibility), log),
	}
}

// WatchSale follows a sale.
func (s *Subscriptions) WatchSale(ctx context.Context, viewer *sale.Viewer, id string) (<-chan *sale.View, error) {
	saleID, _ := sale.ParseID(id)
	return s.saleHub.Subscribe(ctx, saleID, func() (*sale.View, error) {
		view, err := s.sales.Find(ctx, viewer, id)
		return view, notFoundIf(view == nil, err, sale.ErrNoSale)
	})
}

// WatchList follows the stamp of the public list of sales.
func (s *Subscriptions) WatchList(ctx context.Context) (<-chan string, error) {
	return s.listHub.Subscribe(ctx, struct{}{}, func() (string, error) { return s.sales.listStamp(), nil })
}

// WatchOrder follows an order.
func (s *Subscriptions) WatchOrder(ctx context.Context, viewer *sale.Viewer, id string) (<-chan *sale.Order, error) {
	orderID, _ := sale.ParseID(id)
	return s.orderHub.Subscribe(ctx, orderID, func() (*sale.Order, error) {
		order, err := s.orders.Show(ctx, viewer, id)
		return order, notFoundIf(order == nil, err, sale.ErrNoOrder)
	})
}

// WatchEntry follows the buyer's latest entry in a sale, and their next if they make one.
func (s *Subscriptions) WatchEntry(ctx context.Context, buyer *sale.Viewer, id string) (<-chan *sale.Entry, error) {
	saleID, _ := sale.ParseID(id)
	return s.entryHub.Subscribe(ctx, sale.EntryKey{SaleID: saleID, BuyerID: buyer.ID}, func() (*sale.Entry, error) {
		entry, err := s.entries.Find(ctx, buyer, id, buyer.ID)
		return entry, notFoundIf(entry == nil, err, sale.ErrNoEntry)
	})
}

// PushNewHolds hands the queued orders that a committed book has made holds to this process's subscribers, ahead of
// the notice. The book has all of such an order, which has had no payment. And the gate already counts its
// units as taken, so the push says nothing that the gate would contradict.
func (s *Subscriptions) PushNewHolds(book *sale.Book) {
	since := time.Now()
	for _, order := range book.Orders {
		if order.ReadVersion == db.QueuedVersion && order.Status == sale.OrderPending && len(book.Payments) == 0 {
			s.orderHub.Offer(order.ID, order.Order, since)
		}
	}
}

// notFoundIf turns the refusal into a fault, since a subscription has no userErrors.
func notFoundIf(missing bool, err error, refusal sale.Refusal) error {
	if missing && err == nil {
		return sale.Faultf(sale.FaultNotFound, "%s", refusal.Message)
	}
	return err
}

// Run is the process's one Redis subscriber. It has the hubs read what each notice names, until ctx ends.
func (s *Subscriptions) Run(ctx context.Context) {
	var parts sync.WaitGroup
	for _, run := range []func(context.Context){s.saleHub.Run, s.listHub.Run, s.orderHub.Run, s.entryHub.Run, s.accessHub.Run, s.listen} {
		parts.Go(func() { loop.Supervise(ctx, s.log, run) })
	}
	parts.Wait()
}

func (s *Subscriptions) listen(ctx context.Context) {
	for {
		err := s.gates.Listen(ctx, func() {
			// Notices may have been lost while there was no link.
			s.saleHub.AllChanged()
			s.orderHub.AllChanged()
			s.entryHub.AllChanged()
			s.accessHub.AllChanged()
		}, func(notice lua.Notice) {
			s.orderHub.Changed(notice.OrderIDs...)
			s.saleHub.Changed(notice.SaleID)
			s.entryHub.Changed(sale.EntryKey{SaleID: notice.SaleID})
			s.accessHub.Changed(access.Key{SaleID: notice.SaleID})
		})
		failure.Report(ctx, s.log, failure.Subscription, "lost the link for notices", err)
		select {
		case <-time.After(reconnectDelay):
		case <-ctx.Done():
			return
		}
	}
}
