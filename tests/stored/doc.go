// Package stored proves that data stored by earlier releases still works. It
// holds only tests.
//
// The files in testdata stand for users' data, and must never be rewritten. A
// release that changes a stored form adds files of its own:
//
//	go test ./tests/stored -run TestWriteFixture -write v3
package stored
