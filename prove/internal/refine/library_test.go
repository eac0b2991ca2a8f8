package refine

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/testenv"
)

func TestLibraryAgreesWithTheSystems(t *testing.T) {
	const driver = "testdata/library.c"
	checks, err := os.ReadFile(driver)
	if err != nil {
		t.Fatal(err)
	}
	model := libraryText
	for _, found := range regexp.MustCompile(`(?m)^define \w+ @(\w+)\(`).FindAllStringSubmatch(libraryText, -1) {
		name := found[1]
		if model = strings.ReplaceAll(model, "@"+name+"(", "@model_"+name+"("); !strings.Contains(string(checks), "MODEL("+name+")") && !strings.Contains(string(checks), "model_"+name) {
			t.Errorf("%s does not check %s", driver, name)
		}
	}
	program := filepath.Join(t.TempDir(), "compare")
	testenv.Output(t, []byte(model), testenv.LLVM(t, "clang"), "-w", "-fno-builtin", "-o", program, driver, "-x", "ir", "-")
	if count := string(testenv.Output(t, nil, program)); count != "614400" {
		t.Errorf("it made %s checks", count)
	}
}
