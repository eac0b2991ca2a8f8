// Package ir reads, changes and writes the textual IR of LLVM 15 to 23.
//
// [Parse] indexes a file without looking inside its functions. [Module.Transform]
// then parses each function, hands it to a visitor and writes the result, copying
// whatever the visitor left alone byte for byte. A function with syntax that the
// package does not know is copied without being visited, and [Module.Warnings] says so.
//
// A [Module], its types, constants, globals and metadata never change and may be
// read from any goroutine. A [Function] belongs to one goroutine. The exported
// fields of an instruction may be set while it is detached; once it is in a block
// it changes only through its methods, which keep use lists right and tell the
// function's [Observer].
package ir
