// Package repo has only tests, which hold the repository to its own rules: the
// manual's code compiles, its links lead somewhere, and imports point one way.
package repo
