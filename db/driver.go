package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
)

var errUnsafeText = errors.New("the connection has lost standard_conforming_strings or its UTF-8 encoding, so no text is sent on it")

// openSQL gives bun and River the pool's connections.
func openSQL(pool *pgxpool.Pool, session *session) *sql.DB {
	opened := sql.OpenDB(connector{stdlib.GetPoolConnector(pool), session})
	// Idle connections belong in the pool.
	opened.SetMaxIdleConns(0)
	return opened
}

type connector struct {
	driver.Connector

	session *session
}

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return sessionConn{conn.(*stdlib.Conn), c.session}, nil
}

// sessionConn runs every statement under the session's settings.
type sessionConn struct {
	*stdlib.Conn

	session *session
}

func (c sessionConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if !c.session.pooled {
		return c.Conn.BeginTx(ctx, options)
	}
	tx, err := c.Conn.Conn().BeginTx(ctx, c.session.begin(options))
	if err != nil {
		return nil, err
	}
	return pooledTx{ctx, tx}, nil
}

func (c sessionConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	own, err := c.beforeStatement(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := c.Conn.QueryContext(ctx, query, c.withMode(args))
	if own == nil || err != nil {
		return rows, finish(own, err)
	}
	// The commit comes before the rows are handed over, because bun does not look at the error from closing them.
	read, err := readAll(rows)
	return read, finish(own, err)
}

func (c sessionConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	own, err := c.beforeStatement(ctx)
	if err != nil {
		return nil, err
	}
	result, err := c.Conn.ExecContext(ctx, query, c.withMode(args))
	return result, finish(own, err)
}

// beforeStatement gives a lone statement a transaction of its own if there is a pooler, since only that carries settings.
func (c sessionConn) beforeStatement(ctx context.Context) (own driver.Tx, err error) {
	link := c.Conn.Conn().PgConn()
	if c.session.pooled && link.TxStatus() == 'I' {
		if own, err = c.BeginTx(ctx, driver.TxOptions{}); err != nil {
			return nil, err
		}
	}
	// bun writes values into the statement, and its escaping is right only under these two.
	if link.ParameterStatus("standard_conforming_strings") != "on" || link.ParameterStatus("client_encoding") != "UTF8" {
		return nil, errors.Join(errUnsafeText, link.Close(ctx))
	}
	return own, nil
}

// withMode prepares River's statements. Unlike bun's they have parameters, and to plan one takes Postgres longer
// than to run it. A pooler may not know a prepared statement again, so there only its parameters' types are kept.
func (c sessionConn) withMode(args []driver.NamedValue) []driver.NamedValue {
	if len(args) == 0 {
		return nil
	}
	mode := pgx.QueryExecModeCacheStatement
	if c.session.pooled {
		mode = pgx.QueryExecModeCacheDescribe
	}
	return append([]driver.NamedValue{{Value: mode}}, args...)
}

// CheckNamedValue has River's arrays sent as the text that they give. pgx would parse that and encode it again,
// which takes longer than Postgres does to insert the job.
func (sessionConn) CheckNamedValue(arg *driver.NamedValue) (err error) {
	if valuer, ok := arg.Value.(driver.Valuer); ok {
		arg.Value, err = driver.DefaultParameterConverter.ConvertValue(valuer)
	}
	return err
}

// finish ends a statement's own transaction, if it has one.
func finish(own driver.Tx, err error) error {
	switch {
	case own == nil:
		return explainLostStatement(err)
	case err != nil:
		_ = own.Rollback() // If this fails, pgx closes the connection.
		return err
	default:
		return own.Commit()
	}
}

// explainLostStatement says why a connection would meet another server than the one on which it prepared a statement.
func explainLostStatement(err error) error {
	const duplicate, unknown = "42P05", "26000"
	if answer, ok := errors.AsType[*pgconn.PgError](err); ok && (answer.Code == duplicate || answer.Code == unknown) {
		return fmt.Errorf("%w; for a pooler in transaction mode, set DOORBUSTER_POSTGRES_POOLER=transaction", err)
	}
	return err
}

type pooledTx struct {
	ctx context.Context
	tx  pgx.Tx
}

func (p pooledTx) Commit() error   { return p.tx.Commit(p.ctx) }
func (p pooledTx) Rollback() error { return p.tx.Rollback(p.ctx) }
