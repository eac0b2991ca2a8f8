// Precompile compiles the shipped rules files into the file that it is given, which package engine embeds.
package main

import (
	"log"
	"os"

	"github.com/rewrite/rewrite/engine/internal/builtin"
	"github.com/rewrite/rewrite/engine/internal/compiler"
	"github.com/rewrite/rewrite/internal/atomicfile"
)

func main() {
	log.SetFlags(0)
	data, err := compiler.BuildArchive(builtin.Table())
	if err == nil {
		err = atomicfile.WriteFile(os.Args[1], data)
	}
	if err != nil {
		log.Fatal(err)
	}
}
