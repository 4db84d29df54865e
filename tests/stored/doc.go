// Package stored proves that what users stored with each released format still
// opens. It holds only tests.
//
// The files in testdata stand for users' data, and must never be rewritten. The
// .sql files are dumps of servers that a release filled. A release that changes a
// stored form adds files of its own:
//
//	go test ./tests/stored -run TestWriteFixture -write v4
package stored
