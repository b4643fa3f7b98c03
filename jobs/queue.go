// Package jobs has the two core River jobs, a file for each, and the reconciler that backs them up.
//
// A job's arguments name a sale and nothing else. It trusts only rows, so running it twice is harmless.
package jobs

import (
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/doorbuster/doorbuster/db"
	"github.com/doorbuster/doorbuster/internal/sale"
)

// The reconciler does whatever a failed job left, so River's retries need not go on for long.
const maxAttempts = 5

// Queue inserts jobs. Every process has one, and those that are workers have a Runner too.
type Queue struct {
	// River works no jobs. It is for integrations that insert their own, and for River's UI.
	River *river.Client[*sql.Tx]
}

// NewQueue makes a Queue.
func NewQueue(store *db.Store, log *slog.Logger) (*Queue, error) {
	client, err := river.NewClient(store.RiverDriver(), &river.Config{
		Logger: slog.New(warningsOnly{log.Handler()}), MaxAttempts: maxAttempts,
		// River wakes workers for at most one insert in a cooldown.
		FetchCooldown: fetchCooldown,
	})
	return &Queue{River: client}, err
}

// EnqueueAll inserts an integration's jobs in a transaction.
func (q *Queue) EnqueueAll(ctx context.Context, tx *sql.Tx, jobs []river.JobArgs) error {
	if len(jobs) == 0 {
		return nil
	}
	params := make([]river.InsertManyParams, len(jobs))
	for i, args := range jobs {
		params[i].Args = args
	}
	_, err := q.River.InsertManyTx(ctx, tx, params)
	return db.Failed("enqueue jobs", err)
}

// enqueue tags a rehearsal's jobs, so that they can be told from real ones. A zero time means now.
func (q *Queue) enqueue(ctx context.Context, tx *sql.Tx, of sale.Ref, args river.JobArgs, at time.Time) error {
	options := &river.InsertOpts{ScheduledAt: at}
	if of.Rehearsal {
		options.Tags = []string{"rehearsal"}
	}
	// Unlike InsertTx, this does not read the job back.
	_, err := q.River.InsertManyFastTx(ctx, tx, []river.InsertManyParams{{Args: args, InsertOpts: options}})
	return db.Failed("enqueue a job", err)
}
