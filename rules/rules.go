// Package rules holds the shipped rules files.
package rules

import "embed"

// FS has the shipped files under the names that -rules and import take.
//
//go:embed *.rules */*.rules
var FS embed.FS
