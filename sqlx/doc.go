// Package sqlx serves programs that use idmint's IDs through database/sql, on
// PostgreSQL, MySQL, MariaDB and SQLite. It imports no driver.
//
// The IDs are Scanners and Valuers, so queries need nothing from here. This package
// has what lies around them:
//
//   - [ColumnType] names the column for an ID, and [Array] passes a slice of IDs
//     to PostgreSQL.
//   - [InstallFunctions] adds SQL functions such as fn_DecodeToken, which make IDs
//     readable in any client. SQLite gets them from [RegisterFunctions].
//   - [InstallEnumCheck] limits a column to an enum's members.
//   - [SuidStore] hands out Suids from blocks that it reserves in the database.
//   - [SnowflakeLease] gives each writer a node, so that Snowflake44s never collide.
//     Its [SnowflakeLease.InstallDefault] lets plain SQL make them too.
//
// The store and the lease are safe on a Galera cluster. They log through [log/slog]
// any setting that weakens their guarantee. If the role lacks a privilege, their
// error has the SQL to run.
//
// Table and column names that a caller supplies are quoted, never pasted into SQL.
package sqlx
