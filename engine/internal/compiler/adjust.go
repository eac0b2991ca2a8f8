package compiler

// This file lets one file, or the command line, change another without copying it.

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine/internal/guard"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/targets"
)

func (l *loader) findPass(m *module, at dsl.Span) (*passDecl, *module) {
	pass, owner := find(m, at.Text(), passesOf)
	if pass == nil {
		l.fail(at, "there is no pass %s%s", at.Text(), hint(at.Text(), names(m, passesOf)))
	}
	return pass, owner
}

func (l *loader) disable(m *module, at dsl.Span) {
	name := at.Text()
	if r, _ := find(m, name, rulesOf); r != nil {
		r.disabled = true
	} else if pass, _ := find(m, name, passesOf); pass != nil {
		pass.disabled = true
	} else {
		l.fail(at, "there is no rule or pass %s%s", name, hint(name, append(names(m, rulesOf), names(m, passesOf)...)))
	}
}

func (l *loader) override(p place, item *dsl.Item) {
	if item.Named.Def != nil {
		l.overrideDef(p, item.Named.Def)
		return
	}
	name := item.Named.Rule.Value
	r, owner := find(p.module, name, rulesOf)
	if r == nil {
		l.fail(p.source.At(item.Named.Rule), "there is no rule %s%s", name, hint(name, names(p.module, rulesOf)))
		return
	}
	r.compiled.At, r.syntax, r.unit, r.scope = item.At, item.Rule, p.unit, guestScope{p.module, owner}
}

func (l *loader) overrideDef(p place, written *dsl.Definition) {
	name, at := written.Name.Value, p.source.At(written.Name)
	def, owner := find(p.module, name, defsOf)
	switch {
	case def == nil:
		l.fail(at, "there is no def %s%s", name, hint(name, p.module.DefNames()))
	case len(def.Params) != len(written.Params):
		l.fail(at, "an override must keep the parameters of %s(%s)", name, strings.Join(def.Params, ", "))
	default:
		p.scope = guestScope{p.module, owner}
		l.replaceDef(def, l.newDef(p, def.Name, written))
	}
}

func (l *loader) replaceDef(def, replacement *guard.Def) {
	previous := *def
	replacement.Previous = &previous
	*def = *replacement
	l.replaced = append(l.replaced, def.Name)
}

func shortName(qualified string) string { return qualified[strings.IndexByte(qualified, '.')+1:] }

func (l *loader) extend(p place, item *dsl.Item) {
	pass, owner := l.findPass(p.module, p.source.At(item.Extend.Pass))
	if pass == nil {
		return
	}
	if pass.Mode == rule.Worklist {
		pass.Mode = rule.Fixpoint // The new rules' guards may look further than the worklist does.
	}
	var added []member
	p.schedule, p.members, p.scope = nil, &added, guestScope{p.module, owner}
	l.block(p, item)
	if item.Extend.First {
		pass.members = slices.Concat(added, pass.members)
	} else {
		pass.members = append(pass.members, added...)
	}
}

// apply carries out a -set. A name with no file's prefix means every file's.
func (l *loader) apply(setting Setting) {
	for _, def := range l.defs() {
		if len(def.Params) > 0 || def.Name != setting.Name && shortName(def.Name) != setting.Name {
			continue
		}
		value := setting.Value
		if strings.HasPrefix(def.Body.At.Text(), `"`) && !strings.HasPrefix(value, `"`) {
			value = strconv.Quote(value) // the shell has eaten the quotes
		}
		source := dsl.NewSource("-set", setting.Name+"="+value)
		body := &guard.Expression{At: dsl.Span{Source: source, Start: len(source.Text) - len(value), End: len(source.Text)}, Table: l.Table}
		l.replaceDef(def, &guard.Def{Name: def.Name, Body: body, Scope: def.Scope})
		l.unchecked = append(l.unchecked, def)
	}
}

// target records a `target` line. The outermost file's wins.
func (l *loader) target(p place, at dsl.Span) {
	name := strings.Trim(at.Text(), `"`)
	if name != at.Text() && !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(p.file.path), name)
	}
	load := targets.Load
	if !slices.Contains(targets.Names(), name) {
		if l.Files = append(l.Files, name); l.config.FS != nil {
			load = func(name string) (*targets.Target, error) { return targets.LoadFS(l.config.FS, filepath.ToSlash(name)) }
		}
	}
	if target, err := load(name); err != nil {
		l.fail(at, "%v", err)
	} else if l.Target == nil || p.module == l.modules[0] {
		l.Target = target
	}
}

// CheckSetting reports a setting that none of the sets has a definition for.
func CheckSetting(name string, sets []*Program) error {
	var known []string
	for _, set := range sets {
		known = append(known, set.Whole().Settings...)
	}
	if slices.Contains(known, name) {
		return nil
	}
	return fmt.Errorf("the rules have no setting %s, a def without parameters%s", name, hint(name, known))
}
