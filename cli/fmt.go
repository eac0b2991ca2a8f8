package cli

// This file is "rewrite fmt".

import (
	"bytes"
	"fmt"
	"os"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/atomicfile"
	"github.com/rewrite/rewrite/internal/walk"
)

func format(in *invocation) error {
	write := in.flags.Bool("w", false, "write the result back to each file")
	list := in.flags.Bool("l", false, "list the files that formatting would change")
	roots, err := in.parse()
	if err != nil {
		return err
	}
	if len(roots) == 0 {
		roots = []string{"-"}
	}
	var paths []string
	for _, root := range roots {
		found := []string{root}
		if root != "-" {
			if found, err = walk.Files(root, ".rules"); err != nil {
				return err
			}
		} else if *write {
			return usagef("-w needs a file")
		}
		paths = append(paths, found...)
	}
	if !*write || *list {
		if err := refuseCollisions([]output{{what: "the output", path: "-"}}, paths); err != nil {
			return err
		}
	}
	return forEach(paths, func(path string) error {
		name, source, err := readFile(path, dsl.MaxFileSize)
		if err != nil {
			return err
		}
		formatted, err := dsl.Format(name, source)
		switch {
		case err != nil:
			return err
		case !*write && !*list:
			_, err = os.Stdout.Write(formatted)
			return err
		case bytes.Equal(source, formatted):
			return nil
		case *list:
			_, err = fmt.Println(name)
		}
		if err == nil && *write {
			err = atomicfile.WriteFile(path, formatted)
		}
		return err
	})
}
