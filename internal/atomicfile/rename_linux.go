package atomicfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// renameLazily swaps the files and removes the old one. A rename over it would make ext4 and btrfs
// write the new one out at once, and the next run wait for those blocks to be freed.
func renameLazily(from, to string) error {
	swap := func() error { return unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_EXCHANGE) }
	if swap() != nil { // There is no old file, or the file system cannot do it.
		return os.Rename(from, to)
	}
	if err := unix.Unlink(from); err == unix.EISDIR { // A rename would have refused.
		_ = swap()
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return nil
}
