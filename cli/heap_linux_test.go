package cli

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"
)

func TestHugePagesUnderMemoryLimit(t *testing.T) {
	const variable = "REWRITE_TEST_LIMIT"
	which := os.Getenv(variable)
	if which == "" { // A limit, and the advice, are for a whole process.
		for _, which := range []string{"address space", "data"} {
			child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
			child.Env = append(os.Environ(), variable+"="+which)
			if out, err := child.CombinedOutput(); err != nil {
				t.Errorf("limited %s: %v\n%.200s", which, err, out)
			}
		}
		return
	}
	var pages, dataPages, other uint64
	statm, _ := os.ReadFile("/proc/self/statm")
	if _, err := fmt.Sscan(string(statm), &pages, &other, &other, &other, &other, &dataPages); err != nil {
		t.Skip(err)
	}
	resource := unix.RLIMIT_AS
	if which == "data" {
		resource, pages = unix.RLIMIT_DATA, dataPages
	}
	limit := pages*uint64(os.Getpagesize()) + 100<<20
	if err := unix.Setrlimit(resource, &unix.Rlimit{Cur: limit, Max: limit}); err != nil {
		t.Skip(err)
	}
	preferHugePages()
	if _, err := unix.Mmap(-1, 0, 1<<20, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON); err != nil {
		t.Fatalf("no memory is left: %v", err)
	}
}
