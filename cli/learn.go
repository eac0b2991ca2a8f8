package cli

// This file is "rewrite learn".

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/atomicfile"
	"github.com/rewrite/rewrite/prove"
)

func learn(in *invocation) error {
	options := prove.Options{Effort: prove.DefaultEffort}
	declareEffort(in.flags, &options)
	testFile := in.flags.String("test", "", "also write a golden test of the rule to `FILE`")
	files, err := in.parse()
	if err != nil {
		return err
	}
	if len(files) != 1 {
		return usagef("expected one file that defines @src and @tgt, or one rules file")
	}
	outputs, isRules := []output{{what: "the rule", path: "-"}}, filepath.Ext(files[0]) == ".rules"
	if *testFile != "" && isRules {
		return usagef("-test needs a pair to test the rule on")
	} else if *testFile != "" {
		outputs = append(outputs, output{what: "-test", path: *testFile})
	}
	if err := refuseCollisions(outputs, files); err != nil {
		return err
	}
	if options.Solver = findSolver("nothing can be learned"); options.Solver == "" {
		return exitStatus(1)
	}
	showProgress("learning from " + files[0])
	var lesson *prove.Lesson
	if isRules {
		lesson, err = learnFromRules(files[0], in.extensions, options)
	} else {
		lesson, err = learnFromPair(files[0], *testFile, options)
	}
	if showProgress(""); err != nil {
		return err
	}
	for _, note := range lesson.Notes {
		fmt.Fprintln(os.Stderr, "rewrite:", note)
	}
	if lesson.Counterexample != nil { // Standard output may be on its way to a rules file.
		fmt.Fprint(os.Stderr, lesson.Counterexample.Text("@src"))
	}
	if _, err := fmt.Print(lesson.Rules); err != nil || !lesson.Wrong {
		return err
	}
	return exitStatus(1)
}

func learnFromRules(path string, extensions []engine.Extension, options prove.Options) (*prove.Lesson, error) {
	_, text, err := readFile(path, dsl.MaxFileSize)
	if err != nil {
		return nil, err
	}
	return prove.LearnRules(engine.Rules{Name: path, Text: string(text)}, extensions, options)
}

func learnFromPair(path, testFile string, options prove.Options) (*prove.Lesson, error) {
	module, err := readModule(path)
	if err != nil {
		return nil, err
	}
	pair, err := readSourceAndTarget(module.Module, "")
	if err != nil {
		return nil, err
	}
	name := ruleNameFor(path)
	lesson, err := prove.LearnPair(pair.before, pair.after, name, options)
	if err != nil || lesson.Wrong || testFile == "" {
		return lesson, err
	}
	test, err := goldenTest(name, lesson.Rules, module)
	if err != nil {
		return nil, err
	}
	return lesson, atomicfile.WriteFile(testFile, test)
}

// ruleNameFor names a rule after the file of its pair.
func ruleNameFor(path string) string {
	words := regexp.MustCompile(`[a-z][a-z0-9]*`).FindAllString(strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))), -1)
	if words == nil {
		return "learned"
	}
	return strings.Join(words, "_")
}

// goldenTest pins what the rules make of a module.
func goldenTest(name, rules string, module *input) ([]byte, error) {
	file := name + ".rules"
	e, err := engine.New(engine.Config{Rules: []engine.Rules{{Name: file, Text: rules}}})
	if err != nil {
		return nil, err
	}
	text := strings.ReplaceAll(strings.TrimSpace(strings.TrimPrefix(string(module.text), "\uFEFF")), "\r\n", "\n") + "\n"
	var want bytes.Buffer
	if result, err := e.Rewrite(&want, module.Name, []byte(text)); err != nil {
		return nil, err
	} else if len(result.Firings) == 0 {
		return nil, errors.New("the rule does not fire on @src, so there is nothing to test")
	}
	return txtar.Format(&txtar.Archive{
		Comment: fmt.Appendf(nil, "rewrite -rules %s pair.ll\ncmp stdout want.ll\nfired %s\n\n", file, name),
		Files:   []txtar.File{{Name: file, Data: []byte(rules)}, {Name: "pair.ll", Data: []byte(text)}, {Name: "want.ll", Data: want.Bytes()}},
	}), nil
}
