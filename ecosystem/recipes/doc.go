// Package recipes shows how to use IDs with code generators, and with the libraries
// that a service meets first. Each directory is one generator's configuration, the
// code that goes with it, and its output. The tests take an order from outside to the
// database and back.
//
// "go generate ./..." writes the output again, with the pinned version of each tool.
// The protobuf recipe needs buf on the PATH.
package recipes
