// Package paging tests the manual's recipe for pages in another order than the key's.
package paging
