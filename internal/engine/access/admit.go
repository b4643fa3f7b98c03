// Package access decides who gets past the gate. Every orderPlace and entryCreate passes Admission.Admit.
package access

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/google/uuid"

	"github.com/doorbuster/doorbuster/internal/auth/proof"
	"github.com/doorbuster/doorbuster/internal/batch"
	"github.com/doorbuster/doorbuster/internal/commit"
	"github.com/doorbuster/doorbuster/internal/engine/catalog"
	"github.com/doorbuster/doorbuster/internal/sale"
	"github.com/doorbuster/doorbuster/lua"
)

// A batch of 256 keeps Redis for about a millisecond.
var attemptLimits = batch.Limits{Size: lua.MaxAttempts, Backlog: 64, Timeout: 3 * time.Second, Spacing: batch.RedisSpacing}

// gatePatience is how long attempts wait for a gate to be rebuilt before they hear UNAVAILABLE.
const gatePatience = 500 * time.Millisecond

// maxTries bounds how often one attempt starts again because the sale has been edited meanwhile.
const maxTries = 5

// refusals has what to tell a buyer for each outcome that gets them nothing new.
var refusals = map[lua.Outcome]error{
	lua.NotEligible:        sale.ErrNotEligible,
	lua.NotStarted:         sale.Refuse(sale.NotStarted, "This sale has not started yet."),
	lua.Paused:             sale.ErrPaused,
	lua.Ended:              sale.ErrEnded,
	lua.Retired:            sale.ErrEnded,
	lua.SoldOut:            sale.Refuse(sale.SoldOut, "No units are available now."),
	lua.InsufficientStock:  sale.Refuse(sale.InsufficientStock, "Fewer units are available than you asked for.").At("input", "quantity"),
	lua.LimitReached:       sale.ErrLimitReached,
	lua.ItemLimitReached:   sale.ErrItemLimitReached,
	lua.SeriesLimitReached: sale.ErrSeriesLimitReached,
	lua.Available:          sale.Refuse(sale.InvalidState, "There is nothing to wait for: these units are available now. Order them."),
	lua.NotTaken:           sale.Unavailable(errors.New("winners cannot be stored now")),
}

// Admission checks attempts. Those that a look at the gate cannot refuse, it puts to the claim script in batches.
type Admission struct {
	gates       *lua.Gates
	catalog     *catalog.Catalog
	syncer      *commit.Syncer
	eligibility *Eligibility
	series      *SeriesCounter
	rates       lua.Rates
	canStore    func(sale.Ref) bool
	lookout     *lookout
	counted     *localRates
	siblings    *batch.Shared[*sale.Sale, *siblings]
	attempts    *batch.Batcher[uuid.UUID, pending, lua.Verdict]
}

// NewAdmission makes an Admission. While canStore is false for a sale, the gate gives out none of its units.
func NewAdmission(gates *lua.Gates, sales *catalog.Catalog, syncer *commit.Syncer, eligibility *Eligibility,
	series *SeriesCounter, rates lua.Rates, canStore func(sale.Ref) bool,
) *Admission {
	a := &Admission{gates: gates, catalog: sales, syncer: syncer, eligibility: eligibility, series: series, rates: rates, canStore: canStore}
	a.lookout, a.counted = newLookout(eligibility.store, gates, sales, syncer, eligibility.log), newLocalRates(rates)
	a.siblings = batch.NewShared(attemptLimits.Timeout, a.lookAtSiblings)
	a.attempts = batch.New(attemptLimits, a.decideBatch)
	return a
}

// Attempt is what a buyer asks for.
type Attempt struct {
	Operation lua.Operation
	// Key is the idempotency key of a Take.
	Key     string
	Address netip.Addr
	Proof   *string
	// TokenGroups are the values of the groups claim in the buyer's token.
	TokenGroups []string
}

// Result is the gate's verdict, and what it means for the buyer.
type Result struct {
	lua.Verdict

	// Request has its order's id only if the claim script decided.
	Request sale.Request
	// Refusal is nil if the attempt may go on. Otherwise it is the answer, unless the attempt turns out
	// to repeat one that has already made an order or an entry.
	Refusal error
	// ProofErr says why the proof of work was not accepted, if it was not.
	ProofErr error
}

// Admit checks the proof of work, the item, its price, and the buyer's block and groups. It then has the gate check the rates,
// the buyer's start, the end, the limits and the stock. Both go by the same edit of the sale, however old the copy given.
//
// read reads the buyer's input against a copy of the sale. It is called again if that copy turns out to be stale.
func (a *Admission) Admit(ctx context.Context, of *sale.Sale, attempt Attempt, read func(*sale.Sale) (sale.Request, error)) (Result, error) {
	for tries := 1; ; tries++ {
		request, err := read(of)
		if err != nil {
			// Another replica may just have added the item.
			if newer, _ := a.readAgain(ctx, of, a.catalog.Refresh); newer != nil && newer.EditNo != of.EditNo && tries < maxTries {
				of = newer
				continue
			}
			return Result{}, err
		}
		result, err := a.admit(ctx, of, request, attempt)
		if err == nil || !errors.Is(err, lua.ErrStale) || tries == maxTries {
			return result, err
		}
		if of, err = a.readAgain(ctx, of, a.catalog.Reload); err != nil {
			return Result{}, err
		}
	}
}

func (a *Admission) readAgain(ctx context.Context, of *sale.Sale, update func(context.Context) error) (*sale.Sale, error) {
	if err := update(ctx); err != nil {
		return nil, err
	}
	found, err := a.catalog.Sale(ctx, of.ID)
	if found == nil && err == nil {
		err = sale.ErrNoSale.At("input", "saleId")
	}
	return found, err
}

func (a *Admission) admit(ctx context.Context, of *sale.Sale, request sale.Request, attempt Attempt) (result Result, err error) {
	request.TokenGroups = of.GroupsOfToken(attempt.TokenGroups)
	if of.ProofOfWork {
		result.ProofErr = proof.Check(of, request.BuyerID, attempt.Proof, a.gates.Now())
	}
	item := &of.Items[request.ItemNo]
	barred, repriced := result.ProofErr, of.PriceRefusal(request)
	if barred == nil && item.Stopped {
		barred = sale.ErrItemStopped
	}
	asked := lua.Attempt{Operation: attempt.Operation, Request: request, Address: attempt.Address, ItemLimit: item.LimitPerBuyer}
	if barred != nil || repriced != nil {
		// It can get nothing new, but it counts against the rates, and its key may have won before.
		asked.Operation = lua.Check
	}
	if result.Verdict, err = a.decide(ctx, of, &asked, attempt); err != nil {
		return result, err
	}
	result.Request = asked.Request

	switch outcome := result.Outcome; {
	case outcome == lua.RateLimited:
		return result, &sale.Fault{Code: sale.FaultRateLimited, Message: "Too many attempts. Wait, then try again.", RetryAfter: result.RetryAfter}
	case outcome == lua.Won, outcome == lua.Replay, outcome == lua.AllHeld:
	case outcome == lua.NotEligible && result.ProofErr == nil:
		result.Refusal = refusals[outcome]
	case barred != nil && outcome != lua.Ended && outcome != lua.Retired:
		// After the end, the buyer is told that instead, and is spared work that could get them nothing.
		result.Refusal = barred
	case repriced != nil && outcome == lua.StillOpen:
		result.Refusal = repriced
	default:
		if result.Refusal = refusals[outcome]; result.Refusal == nil {
			return result, fmt.Errorf("the gate's outcome %s has no answer", outcome)
		}
	}
	return result, nil
}

// decide tries a look at the gate, and then the claim script.
func (a *Admission) decide(ctx context.Context, of *sale.Sale, asked *lua.Attempt, attempt Attempt) (verdict lua.Verdict, err error) {
	now, isOrder := time.Now(), attempt.Operation == lua.Take
	watched := a.lookout.watch(of.ID, now)
	if a.counted.isFirst(of, asked, now) && watched.isWorthALook(now) && of.HasGate(a.gates.Now()) {
		verdict.Outcome, err = a.refuseByLook(watched, of, *asked, isOrder)
	}
	if verdict.Outcome == "" && err == nil {
		if isOrder {
			// Units may be taken, so a buyer who hangs up must still be there to store the claim.
			ctx, asked.Request.OrderID = context.WithoutCancel(ctx), of.OrderID(asked.Request.BuyerID, attempt.Key)
		}
		verdict, err = a.attempts.Do(ctx, of.ID, pending{*asked, of})
	}
	if isCrowdsRefusal(verdict.Outcome, isOrder) {
		watched.noteRefusal(now)
	}
	return verdict, err
}

// ProofChallenge gives the buyer's challenge, or nil if there is no such sale or it needs no proof.
func (a *Admission) ProofChallenge(ctx context.Context, buyer *sale.Viewer, saleID string) (*sale.ProofChallenge, error) {
	found, err := a.catalog.Find(ctx, buyer, saleID)
	if found == nil || !found.ProofOfWork {
		return nil, err
	}
	return proof.Challenge(found, buyer.ID, a.gates.Now())
}

// decideBatch waits a moment for a gate that is missing or behind to be mended, and asks once more.
func (a *Admission) decideBatch(ctx context.Context, saleID uuid.UUID, attempts []pending) ([]lua.Verdict, error) {
	verdicts, err := a.askGate(ctx, saleID, attempts)
	if errors.Is(err, lua.ErrMissing) || errors.Is(err, lua.ErrBehind) {
		patient, cancel := context.WithTimeout(ctx, gatePatience)
		defer cancel()
		if a.syncer.Sync(patient, saleID) == nil {
			return a.askGate(ctx, saleID, attempts)
		}
	}
	return verdicts, err
}

func (a *Admission) askGate(ctx context.Context, saleID uuid.UUID, attempts []pending) ([]lua.Verdict, error) {
	found, err := a.catalog.Sale(ctx, saleID)
	if err != nil {
		return nil, err
	} else if found == nil {
		return nil, sale.ErrNoSale.At("input", "saleId")
	}
	rates := a.rates
	if found.Rehearsal {
		// Its whole crowd comes from one machine.
		rates.Address = lua.Rate{}
	}
	verdicts, progress, err := a.eligibility.claim(ctx, lua.ClaimBatch{
		SaleID:        saleID,
		Rates:         rates,
		Series:        a.series.limitFor(ctx, found, attempts),
		LeastProgress: a.syncer.LeastProgress(saleID),
		MayTake:       a.canStore(found.Ref),
		Retired:       !found.HasGate(a.gates.Now()),
	}, attempts)
	a.syncer.NoteProgress(saleID, progress)
	return verdicts, err
}
