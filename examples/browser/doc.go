// Package browser holds suid.mjs, an ES module that makes Suids from the blocks of
// "idmint serve", and the tests that run it in Node. It has no Go API.
package browser
