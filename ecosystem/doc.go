// Package ecosystem tests idmint's IDs against web frameworks, database
// libraries and file formats. It is a module of its own, so that those stay out
// of users' builds. docs/ecosystem.md has the results.
package ecosystem
