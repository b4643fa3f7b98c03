// Package lists lets buyers join and leave waiting lists and draws, and makes the draws.
//
// Entries become orders elsewhere: serving the lists is a step of commit.Committer.Change.
package lists

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"time"

	"github.com/google/uuid"

	"github.com/doorbuster/doorbuster/db"
	"github.com/doorbuster/doorbuster/internal/auth/proof"
	"github.com/doorbuster/doorbuster/internal/batch"
	"github.com/doorbuster/doorbuster/internal/commit"
	"github.com/doorbuster/doorbuster/internal/engine/access"
	"github.com/doorbuster/doorbuster/internal/engine/catalog"
	"github.com/doorbuster/doorbuster/internal/sale"
	"github.com/doorbuster/doorbuster/lua"
)

// Entries that wait for a sale's lock share one transaction, as winners do.
var (
	// These queue with payments. If they gave up sooner, a long queue would let none of them through.
	listLimits = batch.Limits{Size: sale.MaxLinesPerCommit, Backlog: 16, Timeout: db.Timeout, Spacing: batch.ChangeSpacing}
	// A draw waits only FreezeGrace for entries that were sent before its start, so they give up by then too.
	drawLimits = batch.Limits{Size: sale.MaxLinesPerCommit, Backlog: 16, Timeout: sale.FreezeGrace, Spacing: batch.ChangeSpacing}
)

// freezePoll is how often a latecomer asks whether the draw has frozen. Until then, the first place behind it is not known.
const freezePoll = 100 * time.Millisecond

// Joiner answers entryCreate and entryWithdraw.
type Joiner struct {
	gates     *lua.Gates
	catalog   *catalog.Catalog
	committer *commit.Committer
	admission *access.Admission
	entries   *Reader
	log       *slog.Logger

	listChanges, drawChanges *batch.Batcher[uuid.UUID, change, changed]
}

// change joins a list, or withdraws from one, in which case the request names only its buyer.
type change struct {
	request          sale.Request
	withdraw, inDraw bool
}

type changed struct {
	entry *sale.Entry
	err   error
}

// NewJoiner makes a Joiner.
func NewJoiner(gates *lua.Gates, sales *catalog.Catalog, committer *commit.Committer, admission *access.Admission, entries *Reader, log *slog.Logger) *Joiner {
	j := &Joiner{gates: gates, catalog: sales, committer: committer, admission: admission, entries: entries, log: log}
	j.listChanges, j.drawChanges = batch.New(listLimits, j.commitBatch), batch.New(drawLimits, j.commitBatch)
	return j
}

// Join enters a draw or joins an item's waiting list. An entry that it returns is in Postgres.
// If the buyer has a live entry, that is returned, with a refusal if it is for something else.
func (j *Joiner) Join(ctx context.Context, buyer *sale.Viewer, from netip.Addr, input sale.EntryInput) (*sale.Entry, error) {
	found, err := j.catalog.Require(ctx, buyer, input.SaleID, "input", "saleId")
	if err != nil {
		return nil, err
	}

	// Only the gate can say that an item is all held: Postgres has yet to hear of some claims.
	attempt := access.Attempt{Operation: lua.Join, Address: from, Proof: input.Proof, TokenGroups: buyer.Groups}
	result, err := j.admission.Admit(ctx, found, attempt, func(of *sale.Sale) (sale.Request, error) {
		// This is the copy that the gate agrees with, if the sale has just been edited.
		found = of
		return of.EntryRequest(buyer.ID, input)
	})
	request := result.Request
	refusal, _ := errors.AsType[sale.Refusal](result.Refusal)
	inDraw := found.Mode == sale.ModeDraw && refusal.Code == sale.NotStarted
	forRestock := found.WaitingListWhenSoldOut && (refusal.Code == sale.SoldOut || refusal.Code == sale.InsufficientStock)
	switch {
	case err != nil:
		return nil, err
	case result.Outcome == lua.AllHeld || inDraw || forRestock:
		return j.add(ctx, found.ID, change{request: request, inDraw: inDraw})
	case result.Outcome == lua.NotEligible:
		// They may be most of the crowd, and must cost Postgres nothing.
		return nil, result.Refusal
	case result.Outcome == lua.SeriesLimitReached:
		// They have no order here, and no entry of theirs could be served.
		return nil, result.Refusal
	case result.ProofErr != nil && !errors.Is(result.ProofErr, proof.ErrExpired):
		// A proof that was never good cannot have made an entry, so it is not worth a query.
		return nil, result.Refusal
	}

	// This may be a repeat, which must be answered whatever has become of the sale.
	latest, err := j.entries.latest(ctx, found.ID, buyer.ID)
	if latest.IsLive() {
		return latest, latest.RepeatRefusal(request)
	}
	return nil, cmp.Or(err, result.Refusal)
}

func (j *Joiner) add(ctx context.Context, saleID uuid.UUID, joining change) (*sale.Entry, error) {
	for ; ; time.Sleep(freezePoll) {
		if entry, err := j.commit(ctx, saleID, joining); !errors.Is(err, sale.ErrDrawing) {
			return entry, err
		}
	}
}

// Withdraw gives up the buyer's waiting entry. If that is refused, the entry is returned all the same.
func (j *Joiner) Withdraw(ctx context.Context, buyer *sale.Viewer, saleID string) (*sale.Entry, error) {
	found, err := j.catalog.Require(ctx, buyer, saleID, "saleId")
	if err != nil {
		return nil, err
	}
	latest, err := j.entries.latest(ctx, found.ID, buyer.ID)
	if latest == nil {
		return nil, cmp.Or[error](err, sale.ErrNoEntry)
	}
	// Only a waiting entry is worth the sale's lock, which buyers could otherwise keep busy with repeats.
	if latest.Status != sale.EntryWaiting {
		return latest, latest.WithdrawRefusal()
	} else if latest.InDraw && latest.Rank == 0 && !j.gates.Now().Before(found.StartsAt) {
		return nil, sale.ErrDrawing
	}
	return j.commit(ctx, found.ID, change{request: sale.Request{BuyerID: buyer.ID}, withdraw: true})
}

func (j *Joiner) commit(ctx context.Context, saleID uuid.UUID, one change) (*sale.Entry, error) {
	changes := j.listChanges
	if one.inDraw {
		changes = j.drawChanges
	}
	result, err := changes.Do(ctx, saleID, one)
	return result.entry, cmp.Or(err, result.err)
}

func (j *Joiner) commitBatch(ctx context.Context, saleID uuid.UUID, changes []change) ([]changed, error) {
	buyerIDs := make([]string, len(changes))
	for i := range changes {
		buyerIDs[i] = changes[i].request.BuyerID
	}
	results := make([]changed, len(changes))
	book, err := j.committer.Change(ctx, saleID, func(ctx context.Context, tx *db.SaleTx) error {
		tx.Book.CloseListsIfOver()
		latest, err := tx.LatestEntries(ctx, buyerIDs)
		if err != nil {
			return err
		}
		for i, change := range changes {
			entry := latest[buyerIDs[i]]
			if change.withdraw {
				results[i].err = tx.Book.Withdraw(entry, j.gates.Now())
			} else {
				entry, results[i].err = tx.Book.Join(entry, change.request, change.inDraw, j.gates.Now())
			}
			if entry != nil {
				// A copy, since the same buyer may come again in this batch.
				latest[buyerIDs[i]], results[i].entry = entry, new(*entry)
			}
		}
		return nil
	})
	if err == nil {
		j.serveLeftovers(ctx, book)
	}
	return results, err
}
