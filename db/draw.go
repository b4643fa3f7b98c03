package db

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/doorbuster/doorbuster/internal/sale"
)

// Entrants reads the entries of a frozen draw, always in the same order. It needs no lock.
func (s *Store) Entrants(ctx context.Context, of *sale.Sale) ([]sale.Entrant, error) {
	// The count may be damaged, and running out of memory cannot be recovered from.
	const mostReserved = 5_000_000
	entrants := make([]sale.Entrant, 0, min(of.Draw.Tickets, mostReserved))
	err := s.readDirectly(ctx, func(tx pgx.Tx) error {
		rows, err := tx.Query(ctx,
			"SELECT buyer_id, turn, item_no, ticket FROM list_entries WHERE sale_id = $1 AND in_draw ORDER BY buyer_id", of.ID.String())
		if err != nil {
			return err
		}
		var entrant sale.Entrant
		_, err = pgx.ForEachRow(rows, []any{&entrant.BuyerID, &entrant.Number, &entrant.ItemNo, &entrant.Ticket}, func() error {
			entrants = append(entrants, entrant)
			return nil
		})
		return err
	})
	return entrants, Failed("read a draw's entries", err)
}

// PlaceEntrants stores ranks and places.
func (t *SaleTx) PlaceEntrants(ctx context.Context, entrants []sale.Entrant) error {
	result, err := t.SQL.Tx.ExecContext(ctx, `
UPDATE list_entries e SET place = c.place, rank = c.rank
FROM unnest($2::text[], $3::integer[], $4::integer[], $5::integer[]) AS c (buyer_id, turn, place, rank)
WHERE e.rank = 0 AND `+sameEntry,
		binaryID(t.Sale.ID),
		convert(entrants, func(e *sale.Entrant) string { return e.BuyerID }),
		convert(entrants, func(e *sale.Entrant) int { return int(e.Number) }),
		convert(entrants, func(e *sale.Entrant) int { return int(e.Place) }),
		convert(entrants, func(e *sale.Entrant) int { return int(e.Rank) }),
	)
	return updatedAll("place a draw's entries", len(entrants), result, err)
}

// RankedTickets reads a revealed draw's tickets in the order that was stored, each followed by a newline.
func (s *Store) RankedTickets(ctx context.Context, saleID uuid.UUID) (lines []byte, err error) {
	err = s.readDirectly(ctx, func(tx pgx.Tx) error {
		return tx.QueryRow(ctx, `SELECT coalesce(string_agg(ticket || E'\n', '' ORDER BY rank), '')
		FROM list_entries WHERE sale_id = $1 AND in_draw`, saleID.String()).Scan(&lines)
	})
	return lines, Failed("read a draw's ranking", err)
}
