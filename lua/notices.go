package lua

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"

	"github.com/doorbuster/doorbuster/internal/sale"
)

// quietLimit is how long the listener waits before it pings, and then for the answer.
const quietLimit = 2 * time.Second

// Notice says what to read again. It carries no state, so one that is lost, late or repeated cannot mislead.
type Notice struct {
	SaleID   uuid.UUID
	OrderIDs []uuid.UUID
}

func (n Notice) text() string {
	return strings.Join(append([]string{n.SaleID.String()}, uuid.UUIDs(n.OrderIDs).Strings()...), " ")
}

func parseNotice(text string) (notice Notice) {
	for i, field := range strings.Fields(text) {
		if id, _ := sale.ParseID(field); i == 0 {
			notice.SaleID = id
		} else {
			notice.OrderIDs = append(notice.OrderIDs, id)
		}
	}
	return notice
}

// Listen passes on notices until ctx ends or the link fails. It calls subscribed once notices flow;
// any that were published before then are lost.
func (g *Gates) Listen(ctx context.Context, subscribed func(), notify func(Notice)) error {
	link := clientOf(g).Subscribe(ctx, g.keys.channel())
	defer func() { _ = link.Close() }()
	defer context.AfterFunc(ctx, func() { _ = link.Close() })()

	// go-redis's own health check only writes, so it misses a link that has gone silent.
	for pinged := false; ; {
		received, err := link.ReceiveTimeout(ctx, quietLimit)
		if errors.Is(err, os.ErrDeadlineExceeded) && !pinged {
			pinged, err = true, link.Ping(ctx)
		} else {
			pinged = false
		}
		if err != nil {
			return failed("listen for notices", err)
		}
		switch message := received.(type) {
		case *redis.Subscription:
			subscribed()
		case *redis.Message:
			// A probe's notice names no sale.
			if notice := parseNotice(message.Payload); notice.SaleID != uuid.Nil {
				notify(notice)
			}
		}
	}
}

// CatalogStamp changes whenever RestampCatalog is called. It is empty if Redis has none.
func (g *Gates) CatalogStamp(ctx context.Context) (string, error) {
	stamp, err := clientOf(g).Get(ctx, g.keys.catalogStamp()).Result()
	if errors.Is(err, redis.Nil) {
		return "", nil
	}
	return stamp, failed("read the catalog's stamp", err)
}

// RestampCatalog tells every process that what it has cached about sales and products is outdated.
func (g *Gates) RestampCatalog(ctx context.Context) error {
	return failed("restamp the catalog", clientOf(g).Set(ctx, g.keys.catalogStamp(), rand.Text(), 0).Err())
}
