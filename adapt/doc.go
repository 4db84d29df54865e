// Package adapt makes other libraries read and write IDs as text, where no method
// of the ID can. It imports none of those libraries: its type parameters stand for
// their types.
//
// Most libraries need nothing from here. docs/ecosystem.md lists those that do.
package adapt
