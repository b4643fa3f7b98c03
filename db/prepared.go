package db

import (
	"context"
	"database/sql"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/uptrace/bun"
)

// prepared gives a query of bun's the parameters $1, $2 and so on, so that a connection parses and plans it only
// once. It is for the statements that every order, payment or entry passes through, where planning took longer than running.
//
// Such a statement names its columns, since a migration may add one. And its plan must not depend on the
// size of a table, since it is kept while the table grows: one that reads a large table runs under changeSettings.
func prepared(tx bun.Tx, args ...any) bun.IConn { return withArgs{tx.Tx, args} }

type withArgs struct {
	tx   *sql.Tx
	args []any
}

func (w withArgs) QueryContext(ctx context.Context, query string, _ ...any) (*sql.Rows, error) {
	return w.tx.QueryContext(ctx, query, w.args...)
}

func (w withArgs) QueryRowContext(ctx context.Context, query string, _ ...any) *sql.Row {
	return w.tx.QueryRowContext(ctx, query, w.args...)
}

func (w withArgs) ExecContext(ctx context.Context, query string, _ ...any) (sql.Result, error) {
	return w.tx.ExecContext(ctx, query, w.args...)
}

// binaryID spares pgx writing an id as text and reading it back. The nil id is null.
func binaryID(id uuid.UUID) pgtype.UUID { return pgtype.UUID{Bytes: id, Valid: id != uuid.Nil} }
