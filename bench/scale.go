//go:build linux

// This file measures how time and memory grow with the input, one dimension at a time.

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A shape is a module that grows by repeating its text between « and ». There # is the number of
// the repetition and ^ that of the next. Anywhere, $ is their count and ; ends a line.
type shape struct{ name, text string }

const function = "define void @f(ptr %out, ptr %in, i64 %x0) {;entry:;"

var shapes = []shape{
	{"functions", "«define i64 @f#(i64 %x) {;%s = alloca i64;store i64 %x, ptr %s;%v = load i64, ptr %s;ret i64 %v;};»"},
	{"slots", function + "«%s# = alloca i64;store i64 #, ptr %s#;%v# = load i64, ptr %s#;call void @use(i64 %v#);»ret void;}"},
	{"blocks", function + "%s = alloca i64;«%c# = call i1 @flip();br i1 %c#, label %set#, label %join#;" +
		"set#:;store i64 #, ptr %s;br label %join#;join#:;»%v = load i64, ptr %s;store i64 %v, ptr %out;ret void;}"},
	{"loops", function + "«br label %loop#;loop#:;%v# = xor i64 %x0, ^;call void @use(i64 %v#);" +
		"%c# = call i1 @flip();br i1 %c#, label %loop#, label %exit#;exit#:;»ret void;}"},
	{"one loop's body", function + "br label %loop;loop:;«%a# = getelementptr i64, ptr %in, i64 #;%v# = load i64, ptr %a#;" +
		"store i64 %v#, ptr %out;»%c = call i1 @flip();br i1 %c, label %loop, label %exit;exit:;ret void;}"},
	{"phi operands", function + "%s = alloca i64;switch i64 %x0, label %join [;«i64 #, label %case#;»];" +
		"«case#:;store i64 ^, ptr %s;br label %join;»join:;%v = load i64, ptr %s;store i64 %v, ptr %out;ret void;}"},
	{"a chain of sums", function + "«%x^ = add i64 %x#, ^;»store i64 %x$, ptr %out;ret void;}"},
	{"adjacent stores", function + "«%a# = getelementptr i16, ptr %out, i64 #;store i16 7, ptr %a#;»ret void;}"},
}

func (s shape) module(n int) []byte {
	text := "declare void @use(i64);declare i1 @flip();" + s.text
	text = strings.NewReplacer(";", "\n", "$", strconv.Itoa(n)).Replace(text)
	var module []byte
	for text != "" {
		var once, each string
		once, text, _ = strings.Cut(text, "«")
		each, text, _ = strings.Cut(text, "»")
		module = append(module, once...)
		for i := range n {
			module = append(module, strings.ReplaceAll(strings.ReplaceAll(each, "#", strconv.Itoa(i)), "^", strconv.Itoa(i+1))...)
		}
	}
	return module
}

// scale prints what each shape costs the AArch64 pipeline, at two sizes.
func (b *bench) scale() error {
	if err := b.build(); err != nil {
		return err
	}
	sizes := [2]int{10_000, 100_000}
	fmt.Printf("| Grows in | %d times | %d times | Time | Memory |\n| --- | --: | --: | --: | --: |\n", sizes[0], sizes[1])
	for _, s := range shapes {
		var costs [len(sizes)]cost
		var entrants []entrant
		for i, n := range sizes {
			file := filepath.Join(b.scratch, fmt.Sprint(n, ".ll"))
			if err := os.WriteFile(file, s.module(n), 0o666); err != nil {
				return err
			}
			entrants = append(entrants, entrant{&costs[i], []string{b.rewrite, "-rules", "aarch64.rules", "-o", os.DevNull, file}})
		}
		if err := b.race(entrants); err != nil {
			return err
		}
		small, large := costs[0], costs[1]
		fmt.Printf("| %s | %s | %s | %.0fx | %.0fx |\n", s.name, milliseconds(small), milliseconds(large),
			float64(large.wall)/float64(small.wall), float64(large.peak)/float64(small.peak))
	}
	return nil
}
