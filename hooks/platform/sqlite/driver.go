package sqlite

import (
	"context"
	"database/sql/driver"
	"strings"
	"sync/atomic"
)

// watchedDriver wraps SQLite's driver so that the [Database] sees the error of every
// query, whoever makes it. Until Watch gives it one, it only keeps statements [prepared].
type watchedDriver struct {
	connector  driver.Connector
	replicated bool
	database   atomic.Pointer[Database]
}

// allowed turns a checkpoint of a replicated file, or a change to when they are made, into one that moves nothing.
func (d *watchedDriver) allowed(query string) string {
	if d.replicated && strings.HasPrefix(query, "PRAGMA wal_") {
		return `PRAGMA wal_checkpoint(NOOP)`
	}
	return query
}

func (d *watchedDriver) Driver() driver.Driver { return d }

func (d *watchedDriver) Open(string) (driver.Conn, error) { return d.Connect(context.Background()) }

// Connect refuses once the file is gone: a new connection would create an empty
// database, or pair another one with this one's log.
func (d *watchedDriver) Connect(ctx context.Context) (driver.Conn, error) {
	if db := d.database.Load(); db != nil {
		if err := db.CheckFiles(); err != nil {
			return nil, err
		}
	}
	conn, err := d.connector.Connect(ctx)
	if err != nil {
		return nil, d.see(err)
	}
	return watchedConn{conn.(sqliteConn), d, prepared{}}, nil
}

func (d *watchedDriver) see(err error) error {
	if db := d.database.Load(); db != nil && err != nil {
		return db.NoteDamage(err)
	}
	return err
}

func (d *watchedDriver) rows(rows driver.Rows, err error) (driver.Rows, error) {
	if err != nil {
		return nil, d.see(err)
	}
	return &watchedRows{sqliteRows: rows.(sqliteRows), driver: d}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type watchedConn struct {
	sqliteConn
	driver   *watchedDriver
	prepared prepared
}

func (c watchedConn) Close() error {
	c.prepared.closeAll()
	return c.sqliteConn.Close()
}

// BeginTx keeps further writes out of a file that is known to be gone.
func (c watchedConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if db := c.driver.database.Load(); db != nil && db.Fault() != nil && !options.ReadOnly {
		if err := db.CheckFiles(); err != nil {
			return nil, err
		}
	}
	return c.sqliteConn.BeginTx(ctx, options)
}

func (c watchedConn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	stmt, err := c.sqliteConn.PrepareContext(ctx, c.driver.allowed(query))
	if err != nil {
		return nil, c.driver.see(err)
	}
	return watchedStmt{stmt.(sqliteStmt), c.driver}, nil
}

func (c watchedConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if !isReusable(query, args) {
		result, err := c.sqliteConn.ExecContext(ctx, c.driver.allowed(query), args)
		return result, c.driver.see(err)
	}
	stmt, err := c.prepared.take(ctx, c.sqliteConn, query)
	if err != nil {
		return nil, c.driver.see(err)
	}
	defer c.prepared.giveBack(query, stmt)
	result, err := stmt.ExecContext(ctx, args)
	return result, c.driver.see(err)
}

func (c watchedConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if !isReusable(query, args) {
		return c.driver.rows(c.sqliteConn.QueryContext(ctx, c.driver.allowed(query), args))
	}
	stmt, err := c.prepared.take(ctx, c.sqliteConn, query)
	if err != nil {
		return nil, c.driver.see(err)
	}
	rows, err := stmt.QueryContext(ctx, args)
	if err != nil {
		stmt.Close()
		return nil, c.driver.see(err)
	}
	return &watchedRows{rows.(sqliteRows), c.driver, func() { c.prepared.giveBack(query, stmt) }}, nil
}

type sqliteStmt interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

type watchedStmt struct {
	sqliteStmt
	driver *watchedDriver
}

func (s watchedStmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	result, err := s.sqliteStmt.ExecContext(ctx, args)
	return result, s.driver.see(err)
}

func (s watchedStmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.driver.rows(s.sqliteStmt.QueryContext(ctx, args))
}

type sqliteRows interface {
	driver.RowsColumnTypeDatabaseTypeName
	driver.RowsColumnTypeLength
	driver.RowsColumnTypeNullable
	driver.RowsColumnTypePrecisionScale
	driver.RowsColumnTypeScanType
}

type watchedRows struct {
	sqliteRows
	driver *watchedDriver
	closed func() // may be nil
}

func (r *watchedRows) Close() error {
	err := r.sqliteRows.Close()
	if r.closed != nil {
		r.closed()
		r.closed = nil
	}
	return err
}

func (r *watchedRows) Next(values []driver.Value) error {
	return r.driver.see(r.sqliteRows.Next(values))
}
