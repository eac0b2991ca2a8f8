// The limits on input. Each is well above what compilers produce.

package ir

const (
	// MaxFileSize is the size in bytes of the largest module that Parse accepts.
	MaxFileSize = 1<<31 - 1
	// MaxNesting is how deeply types, constants and inline metadata may nest.
	MaxNesting = 1000
	// MaxIntBits is the width of the widest integer type, as in LLVM.
	MaxIntBits = 1 << 23

	// maxNumberDigits bounds the number of a value, block or metadata node.
	maxNumberDigits = 9
	// maxLiteralDigits bounds a decimal integer, whose conversion takes more than linear time.
	maxLiteralDigits = 100_000
	// maxDecimalBits is the size of the largest integer that is written in decimal. A digit
	// holds more than 3 bits, so it stays within maxLiteralDigits.
	maxDecimalBits = 3 * maxLiteralDigits
	// maxSpelledLanes is the longest new splat that is written out lane by lane.
	maxSpelledLanes = 1024
)
