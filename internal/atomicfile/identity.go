package atomicfile

// This file tells whether two names stand for one file.

import (
	"io/fs"
	"os"
	"path/filepath"
)

// An Identity is a file apart from its names: "x", "./x", a symbolic or hard link
// to x, and a standard stream that is redirected to x all have the same one.
type Identity struct {
	// For a file that does not exist yet, info is its directory's, and newName is set.
	info    fs.FileInfo
	newName string
	isOpen  bool
}

// Identify returns the identity of the file at path, which need not exist yet.
func Identify(path string) Identity {
	info, err := os.Stat(path)
	if err != nil && !os.IsNotExist(err) {
		return Identity{}
	}
	target, isDescriptor := followLinks(path)
	if err == nil {
		return Identity{info: info, isOpen: isDescriptor}
	}
	dir, name := filepath.Split(target)
	if info, err = os.Stat(dir + "."); err != nil || name == "" {
		return Identity{}
	}
	return Identity{info: info, newName: name}
}

// IdentifyOpen returns the identity of an open file, such as os.Stdout.
func IdentifyOpen(file *os.File) Identity {
	info, _ := file.Stat()
	return Identity{info: info, isOpen: true}
}

// Collides reports whether writing to both files would lose or mix their contents.
// A terminal or the null device can take any number of outputs.
func (id Identity) Collides(other Identity) bool {
	return id.info != nil && other.info != nil && os.SameFile(id.info, other.info) &&
		id.newName == other.newName && id.info.Mode()&fs.ModeCharDevice == 0
}

// Overwrites reports whether writing to the file would change what input holds.
func (id Identity) Overwrites(input Identity) bool {
	return id.Collides(input) && id.info.Mode().IsRegular()
}

// IsDescriptor reports whether the file is reached through an open descriptor, as
// /dev/stdout is. Replace appends to such a file, and cannot swap it for a new one.
func (id Identity) IsDescriptor() bool { return id.isOpen }

// IsReplaced reports whether Replace would swap the file for a new one, and not write to it directly.
func (id Identity) IsReplaced() bool {
	return id.newName != "" || id.info != nil && id.info.Mode().IsRegular() && !id.isOpen
}
