package learn

// This file frees a draft's constants.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/lazyregexp"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/refine"
)

// maxConstants bounds the constants that are searched over together, on each side.
const maxConstants = 6

// isNumber reports whether a site has an integer that a name or an expression could stand for.
func (d *draft) isNumber(s site) bool {
	n, isInt := d.at(s).Int()
	return isInt && n.Width() > 1 && !isIndex(s)
}

// isIdentity reports whether a constant is 0, 1 or -1, which rules are usually about.
func isIdentity(v *ir.Value) bool {
	n, isInt := v.Int()
	return v.IsZero() || isInt && (n.IsOne() || n.IsAllOnes())
}

// grouped puts the sites with equal constants together.
func (d *draft) grouped(sites []site) (groups [][]site) {
	for _, s := range sites {
		if i := slices.IndexFunc(groups, func(group []site) bool { return ir.Same(d.at(group[0]), d.at(s)) }); i >= 0 {
			groups[i] = append(groups[i], s)
		} else {
			groups = append(groups, []site{s})
		}
	}
	return groups
}

func (d *draft) named(groups [][]site) *draft {
	return d.with(func(d *draft) {
		for i, group := range groups {
			for _, s := range group {
				if d.constants[s] = fmt.Sprint("C", i+1); len(groups) == 1 {
					d.constants[s] = "C"
				}
			}
		}
	})
}

func (d *draft) constantNames() (names []string) {
	for _, s := range sitesOf(d.pattern()) {
		if name := d.constants[s]; name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// anchor returns the pair's own constants and widths.
func (d *draft) anchor() refine.Instance {
	anchor := refine.Instance{}
	for _, s := range sitesOf(d.pattern()) {
		if n, isInt := d.at(s).Int(); isInt && d.constants[s] != "" {
			anchor[d.constants[s]] = n
		}
	}
	for _, v := range slices.Concat(d.inputs(), d.pattern()) {
		if v.Type.Scalar().IsInt() {
			anchor[d.names[v]] = ir.NewInt(v.Type.Scalar().Bits, 0)
		}
	}
	return anchor
}

// freeConstants names the pattern's integers, and finds the guard and the replacement's. Flags that the pair
// does not need may make the guard simpler, so it is also tried on the draft that has them.
func (g *generaliser) freeConstants(withFlags *draft, opensTypes bool) bool {
	var best *draft
	var cheapest answer
	// A draft that is less general must be cheaper, and one that is more general may be a little dearer.
	consider := func(d *draft, groups [][]site, allowance int) {
		if opensTypes {
			d = d.opened(d.openable()...)
		}
		maxCost := 0
		if best != nil {
			maxCost = max(cheapest.cost+allowance, 1)
		}
		if len(groups) > maxConstants {
			return
		}
		if solved, a := g.solve(d.named(groups), maxCost); solved != nil {
			best, cheapest = solved, a
		}
	}
	all := slices.DeleteFunc(sitesOf(g.pattern()), func(s site) bool { return !g.isNumber(s) })
	usual := g.grouped(slices.DeleteFunc(slices.Clone(all), func(s site) bool { return isIdentity(g.at(s)) }))
	if !opensTypes && len(all) == 0 || opensTypes && g.usesAddresses() {
		return false
	}
	if consider(g.draft, usual, 0); len(usual) > 0 && withFlags.String() != g.String() && (best == nil || cheapest.guard != "") {
		consider(withFlags, usual, -conditionCost)
	}
	if groups := g.grouped(all); len(groups) > len(usual) {
		consider(g.draft, groups, conditionCost)
	}
	if len(g.grouped(all)) < len(all) {
		var apart [][]site
		for _, s := range all {
			if best == nil || best.constants[s] != "" {
				apart = append(apart, []site{s})
			}
		}
		if best == nil || len(apart) > len(best.constantNames()) {
			consider(g.draft, apart, 0)
		}
	}
	if best != nil {
		g.draft, g.widths = best.unpinned(), cheapest.widths
	}
	return best != nil
}

var pin = lazyregexp.New(`^(C\d*) == (-?\d+)$`)

// unpinned writes out each constant that the guard allows only one value, and that nothing else names.
func (d *draft) unpinned() *draft {
	return d.with(func(d *draft) {
		for i, clause := range d.guard {
			d.guard[i] = strings.Join(slices.DeleteFunc(strings.Split(clause, " && "), func(test string) bool {
				pinned := pin().FindStringSubmatch(test)
				if pinned == nil {
					return false
				}
				plain := d.with(func(d *draft) {
					maps.DeleteFunc(d.constants, func(_ site, name string) bool { return name == pinned[1] })
				})
				if slices.Contains(word().FindAllString(strings.Replace(plain.String(), test, "", 1), -1), pinned[1]) {
					return false
				}
				d.constants = plain.constants
				return true
			}), " && ")
		}
		d.guard = slices.DeleteFunc(d.guard, func(clause string) bool { return clause == "" })
	})
}

func (g *generaliser) solve(d *draft, maxCost int) (*draft, answer) {
	holes := slices.DeleteFunc(d.newSites(), func(s site) bool { return !d.isNumber(s) })
	filled := func(a answer) *draft {
		return d.when(a.guard).with(func(d *draft) {
			for i, s := range holes {
				d.constants[s] = a.holes[i]
			}
		})
	}
	r := g.load(filled(answer{holes: slices.Repeat([]string{holeText}, len(holes))}).String())
	if r == nil || len(holes) > maxConstants {
		return nil, answer{}
	}
	p := problem{
		variant: rule.Of(r).Variants()[0], anchor: d.anchor(), maxCost: maxCost,
		check: func(a answer, widths []int) Finding { return g.check(filled(a).String(), widths) },
	}
	for _, s := range holes {
		n, _ := d.at(s).Int()
		p.holes = append(p.holes, n)
	}
	if a, solved := p.solve(); solved {
		return filled(a), a
	}
	return nil, answer{}
}

// nameConstants names each constant that may be anything, as long as the replacement has the same or its negation.
func (g *generaliser) nameConstants() {
	plain, old := g.draft, sitesOf(g.pattern())
	var free [][]site
	for _, group := range g.grouped(slices.DeleteFunc(slices.Concat(old, g.newSites()), func(s site) bool {
		_, isFloat := g.at(s).Float()
		return !isFloat && !g.isNumber(s)
	})) {
		if more := append(slices.Clip(free), group); slices.Contains(old, group[0]) && g.try(plain.named(more).withNegations()) {
			free = more
		}
	}
}

// withNegations writes -C for each new float that is the negation of a named one.
func (d *draft) withNegations() *draft {
	return d.with(func(d *draft) {
		for _, s := range d.newSites() {
			for _, old := range sitesOf(d.pattern()) {
				x, isFloat := d.at(s).Float()
				if y, wasFloat := d.at(old).Float(); isFloat && wasFloat && x == -y && d.constants[s] == "" && d.constants[old] != "" {
					d.constants[s] = "$(-" + d.constants[old] + ")"
				}
			}
		}
	})
}
