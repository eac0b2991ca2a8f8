// This file reads a module's data layout string.

package ir

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Layout is a module's data layout: how its types lie in memory. It is safe for concurrent use.
type Layout struct {
	BigEndian       bool
	AllocaAddrSpace int // where stack slots live

	ints, floats, vectors []alignSpec // by rising size
	aggregate             alignSpec
	pointers              []pointerSpec // address space 0 first
	nonIntegral           []int
	native                []int
}

// alignSpec gives the alignments, in bytes, of a type of some size.
type alignSpec struct {
	bits           int
	abi, preferred int64
}

type pointerSpec struct {
	alignSpec
	addrSpace, indexBits int
}

// ParseLayout reads the string of a `target datalayout` line. What the string leaves out,
// which may be everything, takes LLVM's default.
func ParseLayout(text string) (*Layout, error) {
	l := &Layout{
		ints:      []alignSpec{{8, 1, 1}, {16, 2, 2}, {32, 4, 4}, {64, 4, 8}},
		floats:    []alignSpec{{16, 2, 2}, {32, 4, 4}, {64, 8, 8}, {128, 16, 16}},
		vectors:   []alignSpec{{64, 8, 8}, {128, 16, 16}},
		aggregate: alignSpec{0, 1, 8},
		pointers:  []pointerSpec{{alignSpec{64, 8, 8}, 0, 64}},
	}
	if text == "" {
		return l, nil
	}
	for spec := range strings.SplitSeq(text, "-") {
		if err := l.parseSpec(spec); err != nil {
			return nil, fmt.Errorf("bad data layout entry %q: %w", spec, err)
		}
	}
	return l, nil
}

func (l *Layout) parseSpec(spec string) (err error) {
	if spec == "" {
		return errors.New("it is empty")
	}
	if spaces, ok := strings.CutPrefix(spec, "ni:"); ok {
		return appendLayoutNumbers(&l.nonIntegral, strings.Split(spaces, ":"))
	}
	fields := strings.Split(spec[1:], ":")
	switch spec[0] {
	case 'e', 'E':
		if len(spec) > 1 {
			return errors.New("a byte order is just e or E")
		}
		l.BigEndian = spec == "E"
	case 'i':
		return setAlignSpec(&l.ints, fields)
	case 'f':
		return setAlignSpec(&l.floats, fields)
	case 'v':
		return setAlignSpec(&l.vectors, fields)
	case 'a':
		if len(fields) > 1 && fields[1] == "0" {
			fields[1] = "8"
		}
		fields[0] = "8" // aggregates state no size
		l.aggregate, err = parseAlignSpec(fields)
	case 'p':
		return l.parsePointerSpec(fields)
	case 'n':
		return appendLayoutNumbers(&l.native, fields)
	case 'A':
		l.AllocaAddrSpace, err = layoutNumber(spec[1:], 0)
	case 'S', 'P', 'G', 'F', 'm', 's':
		// These concern the code generator only.
	default:
		return errors.New("unknown letter")
	}
	return err
}

// parsePointerSpec reads p[u][e][space][(name)]:size:abi[:preferred[:index]].
func (l *Layout) parsePointerSpec(fields []string) (err error) {
	var p pointerSpec
	head, _, _ := strings.Cut(fields[0], "(")
	space := strings.TrimLeft(head, "ue")
	if p.addrSpace, err = layoutNumber(cmp.Or(space, "0"), 0); err != nil {
		return err
	}
	if space != head {
		l.nonIntegral = append(l.nonIntegral, p.addrSpace)
	}
	if p.alignSpec, err = parseAlignSpec(fields[1:min(len(fields), 4)]); err != nil {
		return err
	}
	p.indexBits = p.bits
	if len(fields) > 4 {
		if p.indexBits, err = layoutNumber(strings.Join(fields[4:], ":"), 1); err != nil {
			return err
		}
		if p.indexBits > p.bits {
			return errors.New("the index is wider than the pointer")
		}
	}
	if known := l.pointer(p.addrSpace); known.addrSpace == p.addrSpace {
		*known = p
	} else {
		l.pointers = append(l.pointers, p)
	}
	return nil
}

// pointer describes an address space; one that the layout does not list is like space 0.
func (l *Layout) pointer(addrSpace int) *pointerSpec {
	for i := range l.pointers {
		if l.pointers[i].addrSpace == addrSpace {
			return &l.pointers[i]
		}
	}
	return &l.pointers[0]
}

func setAlignSpec(specs *[]alignSpec, fields []string) error {
	spec, err := parseAlignSpec(fields)
	if err != nil {
		return err
	}
	if i, found := findAlignSpec(*specs, int64(spec.bits)); found {
		(*specs)[i] = spec
	} else {
		*specs = slices.Insert(*specs, i, spec)
	}
	return nil
}

// findAlignSpec returns the position of the first entry of at least the given size.
func findAlignSpec(specs []alignSpec, bits int64) (i int, exact bool) {
	for i < len(specs) && int64(specs[i].bits) < bits {
		i++
	}
	return i, i < len(specs) && int64(specs[i].bits) == bits
}

// parseAlignSpec reads size:abi[:preferred].
func parseAlignSpec(fields []string) (alignSpec, error) {
	if len(fields) < 2 || len(fields) > 3 {
		return alignSpec{}, errors.New("expected a size and one or two alignments")
	}
	var numbers []int
	if err := appendLayoutNumbers(&numbers, fields); err != nil {
		return alignSpec{}, err
	}
	for _, align := range numbers[1:] {
		if align < 8 || align&(align-1) != 0 {
			return alignSpec{}, fmt.Errorf("alignment %d is not 8 times a power of two", align)
		}
	}
	return alignSpec{numbers[0], int64(numbers[1] / 8), int64(numbers[len(numbers)-1] / 8)}, nil
}

func appendLayoutNumbers(list *[]int, fields []string) error {
	for _, field := range fields {
		n, err := layoutNumber(field, 1)
		if err != nil {
			return err
		}
		*list = append(*list, n)
	}
	return nil
}

func layoutNumber(text string, least uint64) (int, error) {
	n, err := strconv.ParseUint(text, 10, 24)
	if err != nil || n < least {
		return 0, fmt.Errorf("%q is not a number from %d to %d", text, least, 1<<24-1)
	}
	return int(n), nil
}
