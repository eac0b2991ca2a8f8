package testscripts

// This file runs the documentation. docs/testing.md says how blocks are marked.

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/testenv"
)

var (
	fence = regexp.MustCompile("(?ms)^```(\\w*) ?([^\n]*)\n(.*?)^```$")
	// Commands that build or test the project itself, which is what runs this test.
	ownBuild = regexp.MustCompile(`^(\w+=\S* )*(go |\.ci/run|apt-get |git )`)
	// Programs that a machine with only Go may lack, and the one that each implies.
	outsideTool = regexp.MustCompile(`\b(clang|opt|llc|lli|llvm-[a-z]+|make|cmake|meson|ninja|ccache|cargo|qemu-aarch64|rewrite prove|rewrite plugin)(?: |$)`)
)

// A block is a fenced block of a page.
type block struct {
	language, file, text string
	start, end           int // Of the text, in the page.
}

// eachPage runs a test on README.md and on each page of docs.
func eachPage(t *testing.T, test func(t *testing.T, path, page string, blocks []block)) {
	paths, _ := filepath.Glob(testenv.Root("docs", "*.md"))
	readme, _ := filepath.Glob(testenv.Root("README.md"))
	if len(paths) == 0 {
		t.Fatal("no page was found")
	}
	for _, path := range append(paths, readme...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			page := string(readFile(t, path))
			var blocks []block
			for _, at := range fence.FindAllStringSubmatchIndex(page, -1) {
				blocks = append(blocks, block{page[at[2]:at[3]], page[at[4]:at[5]], page[at[6]:at[7]], at[6], at[7]})
			}
			test(t, path, page, blocks)
		})
	}
}

func TestDocsRulesLoad(t *testing.T) {
	eachPage(t, func(t *testing.T, _, _ string, blocks []block) {
		dir := t.TempDir()
		for i, b := range blocks {
			if b.language != "rules" {
				continue
			}
			if b.file == "" {
				b.file = fmt.Sprintf("block%d.rules", i)
			}
			writeFile(t, filepath.Join(dir, b.file), []byte(b.text))
			rewrite(t, nil, "check", filepath.Join(dir, b.file))
		}
	})
}

func TestDocsCommands(t *testing.T) {
	eachPage(t, func(t *testing.T, path, page string, blocks []block) {
		dir := t.TempDir()
		if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(testenv.Root("examples"))); err != nil {
			t.Fatal(err)
		}
		updated, copied := "", 0
		for _, b := range blocks {
			switch {
			case b.file != "":
				writeFile(t, filepath.Join(dir, b.file), []byte(b.text))
			case b.language == "sh":
				for line := range strings.Lines(strings.ReplaceAll(b.text, "\\\n", "")) {
					if output, err := shell(t, dir, line); err != nil {
						t.Fatalf("%s%v\n%s", line, err, output)
					}
				}
			case b.language == "console":
				updated, copied = updated+page[copied:b.start]+replay(t, dir, b.text), b.end
			}
		}
		if updated += page[copied:]; *update && updated != page {
			writeFile(t, path, []byte(updated))
		}
	})
}

// replay runs a transcript's commands, and returns it with any wrong output mended.
func replay(t *testing.T, dir, transcript string) (mended string) {
	for _, exchange := range regexp.MustCompile(`(?m)^\$ `).Split(transcript, -1)[1:] {
		command, want, _ := strings.Cut(exchange, "\n")
		got, err := shell(t, dir, command)
		if err != nil && want == "" && !*update {
			t.Fatalf("$ %s\n%s%v", command, got, err)
		}
		pattern := regexp.MustCompile(`(?m)^ *\\\.\\\.\\\.\n`).ReplaceAllLiteralString(regexp.QuoteMeta(want), `(.*\n)*`)
		if !regexp.MustCompile(`^` + pattern + `$`).MatchString(got) {
			if !*update {
				t.Errorf("$ %s\nprints:\n%s\nbut the page says:\n%s", command, got, want)
			}
			want = got
		}
		mended += "$ " + command + "\n" + want
	}
	return mended
}

func shell(t *testing.T, dir, command string) (output string, err error) {
	command = strings.ReplaceAll(command, "go run ./cmd/rewrite", "rewrite")
	if ownBuild.MatchString(command) {
		return "", nil
	}
	for _, found := range outsideTool.FindAllStringSubmatch(command, -1) {
		switch tool := found[1]; tool {
		case "rewrite prove":
			testenv.Tool(t, "z3")
		case "rewrite plugin":
			needPluginTools(t)
		case "make", "cmake", "meson", "ninja", "ccache", "cargo", "qemu-aarch64":
			testenv.Tool(t, tool)
		default:
			testenv.LLVM(t, tool)
		}
	}
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "bash"), "-o", "pipefail", "-c", command)
	cmd.Dir, cmd.Env = dir, withSharedCache()
	printed, err := cmd.CombinedOutput()
	return string(printed), err
}

func TestDocsLinks(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
	eachPage(t, func(t *testing.T, path, page string, _ []block) {
		for _, found := range link.FindAllStringSubmatch(fence.ReplaceAllString(page, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), found[1])); err != nil {
				t.Error(err)
			}
		}
	})
}
