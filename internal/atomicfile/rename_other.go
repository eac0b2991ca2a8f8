//go:build !linux

package atomicfile

import "os"

func renameLazily(from, to string) error { return os.Rename(from, to) }
