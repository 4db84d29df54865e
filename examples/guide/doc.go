// Package guide holds the code of docs/guide.md as tests.
package guide
