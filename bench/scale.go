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
// It is rewritten by the rules file, which is a shipped one or a path from the project's root.
type shape struct{ name, rules, text string }

const pipeline = "aarch64.rules"

const function = "define void @f(ptr %out, ptr %in, i64 %x0) {;entry:;"

var shapes = []shape{
	{"functions", pipeline, "«define i64 @f#(i64 %x) {;%s = alloca i64;store i64 %x, ptr %s;%v = load i64, ptr %s;ret i64 %v;};»"},
	{"slots", pipeline, function + "«%s# = alloca i64;store i64 #, ptr %s#;%v# = load i64, ptr %s#;call void @use(i64 %v#);»ret void;}"},
	{"blocks", pipeline, function + "%s = alloca i64;«%c# = call i1 @flip();br i1 %c#, label %set#, label %join#;" +
		"set#:;store i64 #, ptr %s;br label %join#;join#:;»%v = load i64, ptr %s;store i64 %v, ptr %out;ret void;}"},
	{"loops", pipeline, function + "«br label %loop#;loop#:;%v# = xor i64 %x0, ^;call void @use(i64 %v#);" +
		"%c# = call i1 @flip();br i1 %c#, label %loop#, label %exit#;exit#:;»ret void;}"},
	{"one loop's body", pipeline, function + "br label %loop;loop:;«%a# = getelementptr i64, ptr %in, i64 #;%v# = load i64, ptr %a#;" +
		"store i64 %v#, ptr %out;»%c = call i1 @flip();br i1 %c, label %loop, label %exit;exit:;ret void;}"},
	{"phi operands", pipeline, function + "%s = alloca i64;switch i64 %x0, label %join [;«i64 #, label %case#;»];" +
		"«case#:;store i64 ^, ptr %s;br label %join;»join:;%v = load i64, ptr %s;store i64 %v, ptr %out;ret void;}"},
	{"a chain of sums", pipeline, function + "«%x^ = add i64 %x#, ^;»store i64 %x$, ptr %out;ret void;}"},
	{"adjacent stores", pipeline, function + "«%a# = getelementptr i16, ptr %out, i64 #;store i16 7, ptr %a#;»ret void;}"},
	{"splits of one block", "examples/lowering/fast-division.rules", function + "«%x^ = udiv i64 %x#, %x0;»store i64 %x$, ptr %out;ret void;}"},
	{"diamonds folded", "examples/lowering/diamond-to-select.rules", function + "«%c# = call i1 @flip();br i1 %c#, label %then#, label %else#;" +
		"then#:;%a# = add i64 %x#, 1;br label %join#;else#:;br label %join#;" +
		"join#:;%x^ = phi i64 [ %a#, %then# ], [ %x#, %else# ];»store i64 %x$, ptr %out;ret void;}"},
	{"loops rotated", "rotate.rules", function + "br label %exit0;exit0:;«br label %test#;test#:;%x^ = phi i64 [ %x#, %exit# ], [ %next#, %body# ];" +
		"%c# = call i1 @flip();br i1 %c#, label %body#, label %exit^;body#:;%next# = add i64 %x^, 1;br label %test#;exit^:;»store i64 %x$, ptr %out;ret void;}"},
	{"nested loops rotated", "rotate.rules", function + "br label %body0;«body#:;br label %test^;test^:;%x^ = phi i64 [ %x#, %body# ], [ %next^, %latch^ ];" +
		"%c# = call i1 @flip();br i1 %c#, label %body^, label %latch#;latch^:;%next^ = add i64 %x^, 1;br label %test^;»" +
		"body$:;call void @use(i64 %x$);br label %latch$;latch0:;ret void;}"},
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

// scale prints what each shape costs, at two sizes.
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
			entrants = append(entrants, entrant{&costs[i], []string{b.rewrite, "-rules", s.rules, "-o", os.DevNull, file}})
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
