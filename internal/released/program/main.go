// Program uses most of the released API, and nothing newer. It prints only what is
// the same in every run, and keeps its SQLite files in the current directory.
package main

import (
	"fmt"
	"log"
)

func main() {
	useValues()
	useRONUUIDs()
	useGenerators()
	useJSON()
	useStoreAndLease()
	useBlockServer()
	usePlugin()
	useGenerics()
	fmt.Println("done")
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
