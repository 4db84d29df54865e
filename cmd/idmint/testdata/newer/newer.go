// Package newer does not type-check, like a dependency that needs a newer Go than the command's.
package newer

type ID = OfTheFuture
