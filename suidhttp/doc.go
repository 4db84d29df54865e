// Package suidhttp serves and fetches blocks of Suids over HTTP.
//
// It speaks the block protocol of Suid 0.9, so that project's browser clients
// work with its servers:
//
//	GET /suid/suid.json?blocks=2
//
//	["1b","2b"]
//
// [NewHandler] serves the blocks of any [types.SuidSource], such as the store in
// package sqlx. A [Client] is itself a source, which draws on up to four servers.
package suidhttp
