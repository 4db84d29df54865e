// Package faults looks for duplicate IDs while the database fails: it is restored
// from a dump, copied, killed or replaced by a replica, and the nodes of a Galera
// cluster come and go. Every ID that a writer process gave out is counted, whether
// or not the database still has it. The package holds only tests, for Linux.
//
// The tests start servers of their own on loopback, so they run only when asked:
//
//	IDMINT_FAULT_TESTS=1 IDMINT_MYSQLD=/path/to/mysqld go test -v ./tests/faults
//
// They need the servers and clients of PostgreSQL and MariaDB, Galera 4, rsync,
// MySQL's mysqld, and the DSNs that package testdb reads. A test that lacks one is
// skipped.
package faults
