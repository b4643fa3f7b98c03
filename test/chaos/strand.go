package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// leastStranded is enough claims that some of their buyers will not come back for them.
	leastStranded = 16
	// strandingUnits make about three times as many orders, of which the held replica takes half.
	strandingUnits = 5 * leastStranded
	// rescuedAfter is the age at which the reconciler stores a claim itself.
	rescuedAfter = 2 * time.Second
)

// A replica that is frozen with the sale's lock, or with orders that it has not committed, would hold up
// the others for seconds. That is the fault postgres-silent and not this one.
const dropTransactions = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = $1 AND xact_start IS NOT NULL`

// strandClaims holds a replica's link to Postgres until winners are stuck between the claim and the insert.
// A held replica soon stops taking stock, so a busy machine may miss the moment, and must try again.
func (r *round) strandClaims(ctx context.Context, replica int) (release func(), err error) {
	// A held replica cannot read an edit, so it would take no stock after one.
	r.editing.Lock()
	defer r.editing.Unlock()
	for deadline := time.Now().Add(r.patience); ; {
		// A win shows that the replica has read the last edit, and has got over the last try.
		if _, err := r.awaitWins(ctx, time.Now()); err != nil {
			return nil, err
		}
		if _, err := r.awaitRush(ctx); err != nil {
			return nil, err
		}
		release = r.apis[replica].toPostgres.Hold()
		try, cancel := context.WithTimeout(ctx, rescuedAfter)
		err = r.withPostgres(try, func(ctx context.Context, conn *pgx.Conn) error { return r.awaitStranded(ctx, conn, replica) })
		missed := try.Err() != nil
		if cancel(); err == nil {
			return release, nil
		}
		release()
		if !missed || time.Now().After(deadline) {
			return nil, fmt.Errorf("strand claims: %w", err)
		}
		r.notef("a try stranded too few claims")
	}
}

// awaitStranded supplies the units that it takes. It counts a claim only on a second look, by which the
// other replica has stored what it was in the middle of.
func (r *round) awaitStranded(ctx context.Context, conn *pgx.Conn, replica int) error {
	var before []string
	for {
		r.rush.hurry()
		missing, err := r.claimsNotStored(ctx, conn)
		if _, dropErr := conn.Exec(ctx, dropTransactions, r.apis[replica].name); err != nil || dropErr != nil {
			return errors.Join(err, dropErr)
		}
		if len(slices.DeleteFunc(before, func(id string) bool { return !slices.Contains(missing, id) })) >= leastStranded {
			return nil
		}
		left, err := r.unitsLeft(ctx, conn)
		if err != nil {
			return err
		}
		// Units that piled up would outlast the crowd, and the sale would never be about to sell out again.
		if before = missing; len(missing) < leastStranded && left < strandingUnits {
			_ = r.sale.AddStock(ctx, replica+1, rand.IntN(len(skus)), strandingUnits) // The next look shows whether it worked.
		}
		if !pause(ctx, lookEvery) {
			return ctx.Err()
		}
	}
}

func (r *round) claimsNotStored(ctx context.Context, conn *pgx.Conn) ([]string, error) {
	gate := r.redis.servers[0]
	// Every hash has one field with an empty name.
	claims := slices.DeleteFunc(gate.client.HKeys(ctx, gate.gateKey(ctx, r.sale.ID, "claims")).Val(), func(id string) bool { return id == "" })
	rows, _ := conn.Query(ctx, "SELECT id::text FROM unnest($1::uuid[]) AS claims (id) WHERE NOT EXISTS (SELECT FROM orders WHERE orders.id = claims.id)", claims)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// unitsLeft is what Postgres has no order for.
func (r *round) unitsLeft(ctx context.Context, conn *pgx.Conn) (left int, err error) {
	err = conn.QueryRow(ctx, `SELECT (SELECT sum(total) FROM sale_items WHERE sale_id = $1) - (SELECT sum(quantity)
		FROM orders WHERE sale_id = $1 AND status IN ('QUEUED', 'PENDING_PAYMENT', 'PAID'))`, r.sale.ID).Scan(&left)
	return left, err
}
