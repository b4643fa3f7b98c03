package crowd

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/doorbuster/doorbuster/internal/rehearsal/api"
)

const (
	pollInterval = 250 * time.Millisecond
	endTimeout   = 10 * time.Second
)

// Signer makes a token that the server accepts. role is buyer, service or admin.
type Signer func(subject, role string, lifetime time.Duration) (string, error)

// Sale is a published sale, and what its staff do with it. They have connections of their own, so
// that they never wait behind the crowd.
type Sale struct {
	ID string
	// StartsAt is on this machine's clock.
	StartsAt time.Time

	plan   Plan
	part   int
	client *api.Client
	sign   Signer
	// runID is random, so that no id is that of a real buyer or of another run's.
	runID                    string
	adminToken, serviceToken string
	publishedAt              time.Time
	commitment               string
	extraBuyers              atomic.Int64
}

// Publish makes the plan's sale, with times taken from the server's clock. After an error no sale is left open.
func Publish(ctx context.Context, plan Plan, options api.Options, sign Signer) (*Sale, error) {
	s, err := newSale(plan, newRunID(), options, sign)
	if err != nil {
		return nil, err
	}
	if err := s.draft(ctx); err != nil {
		return nil, err
	}
	// An interruption must not leave it unknown whether there is a sale to end.
	_, err = s.change(context.WithoutCancel(ctx), s.about(api.PublishSale))
	if s.publishedAt = time.Now(); err == nil && plan.Draw {
		var shown api.Sale
		if shown, err = s.Read(ctx); shown.Draw.Commitment == "" {
			err = cmp.Or(err, errors.New("the draw shows no commitment"))
		}
		s.commitment = shown.Draw.Commitment
	}
	if err != nil {
		return nil, errors.Join(err, s.End(ctx))
	}
	return s, nil
}

func newRunID() string { return strings.ToLower(rand.Text()[:16]) }

func newSale(plan Plan, runID string, options api.Options, sign Signer) (*Sale, error) {
	s := &Sale{plan: plan, client: api.NewClient(options, len(options.URLs())), sign: sign, runID: runID}
	var adminErr, serviceErr error
	_, s.adminToken, adminErr = s.signIn("admin", "admin")
	_, s.serviceToken, serviceErr = s.signIn("checkout", "service")
	return s, errors.Join(adminErr, serviceErr)
}

func (s *Sale) signIn(name, role string) (id, token string, err error) {
	id = "rehearsal:" + s.runID + ":" + name
	token, err = s.sign(id, role, s.plan.lifetime())
	return id, token, err
}

// nextNumber is one that no other buyer of the sale has.
func (s *Sale) nextNumber() int { return s.plan.Buyers + int(s.extraBuyers.Add(1)) }

func (s *Sale) draft(ctx context.Context) error {
	plan := &s.plan
	solving, err := plan.solvingTime()
	if err != nil {
		return err
	}
	now, err := s.greet(ctx, 0)
	if err != nil {
		return err
	}
	mode, startsIn := "FIRST_COME", -time.Minute
	if plan.Draw {
		mode, startsIn = "DRAW", solving+plan.entryWindow()
	}
	s.StartsAt = time.Now().Add(startsIn)
	var items []api.Variables
	for _, sku := range plan.firstSKUs() {
		items = append(items, api.Variables{"sku": sku, "price": priceOf(1), "stock": plan.Stock})
		if _, err := s.change(ctx, s.with(api.SetProduct, api.Variables{"sku": sku, "name": productName, "listPrice": priceOf(1)})); err != nil {
			return err
		}
	}
	input := api.Variables{
		"name": "Rehearsal " + s.runID, "rehearsal": plan.Rehearsal, "mode": mode, "items": items,
		"startsAt": now.Add(startsIn), "endsAt": now.Add(plan.lifetime()),
		"limitPerBuyer": plan.LimitPerBuyer, "paymentWindowSeconds": int(plan.Hold.Seconds()),
	}
	if plan.Difficulty > 0 {
		input["proofOfWork"], input["proofDifficulty"] = true, plan.Difficulty
	}
	if plan.ServePerMinute > 0 {
		input["servePerMinute"] = plan.ServePerMinute
	}
	if plan.ListLimit > 0 {
		input["waitingListLimit"] = plan.ListLimit
	}
	created, err := s.change(ctx, s.with(api.CreateSale, input))
	if created.Sale == nil {
		return cmp.Or(err, errors.New("saleCreate gave no sale"))
	}
	s.ID = created.Sale.ID
	return err
}

// greet reads one replica's clock. It tries again only if something has answered, so a wrong address or secret is told at once.
func (s *Sale) greet(ctx context.Context, replica int) (time.Time, error) {
	request := api.Request{Operation: api.ReadClock, Token: s.adminToken, Replica: replica, Once: true}
	now, err := api.Send[time.Time](ctx, s.client, request)
	if failed, _ := errors.AsType[*api.Failure](err); api.Unanswered(err) && failed.Code != api.NoAnswer {
		request.Once, request.Pinned = false, true
		now, err = api.Send[time.Time](ctx, s.client, request)
	}
	switch failed, ok := errors.AsType[*api.Failure](err); {
	case !ok:
		return now, err
	case failed.Code == api.NoAnswer:
		return now, fmt.Errorf("cannot reach %s: %s", s.client.URL(replica), failed.Message)
	case failed.Code == "UNAUTHENTICATED":
		return now, fmt.Errorf("%s refuses tokens signed with this DOORBUSTER_SECRET: %s", s.client.URL(replica), failed.Message)
	default:
		return now, fmt.Errorf("%s is not a Doorbuster that is ready: %w", s.client.URL(replica), failed)
	}
}

// End works even if ctx has ended, since an interruption must not leave a sale open.
func (s *Sale) End(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), endTimeout)
	defer cancel()
	if _, err := s.change(ctx, s.about(api.EndSale)); err != nil {
		return fmt.Errorf("sale %s could not be ended: %w", s.ID, err)
	}
	return nil
}

// AddStock tries once, on one replica. units may be negative.
func (s *Sale) AddStock(ctx context.Context, replica, item, units int) error {
	shown, err := s.Peek(ctx, replica)
	if !shown.HasStock() {
		return cmp.Or(err, errors.New("the page shows no stock"))
	}
	change := api.Variables{"id": s.ID, "sku": s.plan.SKUs[item], "total": shown.Items[item].Stock.Total + units}
	_, err = s.change(ctx, api.Request{Operation: api.SetStock, Token: s.adminToken, Variables: change, Replica: replica, Once: true})
	return err
}

func (s *Sale) Read(ctx context.Context) (api.Sale, error) {
	return api.Send[api.Sale](ctx, s.client, s.about(api.ReadSale))
}

// Peek is Read with one try, on one replica.
func (s *Sale) Peek(ctx context.Context, replica int) (api.Sale, error) {
	r := s.about(api.ReadSale)
	r.Replica, r.Once = replica, true
	return api.Send[api.Sale](ctx, s.client, r)
}

// ReadList counts the entries for the first item.
func (s *Sale) ReadList(ctx context.Context) (api.ListCounts, error) {
	lists, err := api.Send[[]api.ListCounts](ctx, s.client, s.about(api.ReadLists))
	if len(lists) == 0 {
		return api.ListCounts{}, cmp.Or(err, errors.New("the sale has no waiting list"))
	}
	return lists[0], nil
}

// Now reads the server's clock.
func (s *Sale) Now(ctx context.Context) (time.Time, error) {
	return api.Send[time.Time](ctx, s.client, s.about(api.ReadClock))
}

func (s *Sale) about(op api.Operation) api.Request {
	return api.Request{Operation: op, Token: s.adminToken, Variables: api.Variables{"id": s.ID}}
}

func (s *Sale) with(op api.Operation, input api.Variables) api.Request {
	return api.Request{Operation: op, Token: s.adminToken, Variables: api.Variables{"input": input}}
}

// change sends a mutation that must not be refused.
func (s *Sale) change(ctx context.Context, r api.Request) (api.Payload, error) {
	answer, err := api.Send[api.Payload](ctx, s.client, r)
	if err == nil && len(answer.UserErrors) > 0 {
		err = fmt.Errorf("%s was refused: %s", r.Name, answer.UserErrors[0].Message)
	}
	return answer, err
}
