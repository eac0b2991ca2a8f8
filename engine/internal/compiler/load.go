// Package compiler turns rules files into the form of package rule. It follows imports,
// applies overrides, and checks the names and types of each rule.
package compiler

import (
	"embed"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine/internal/guard"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
)

// This file reads a file's declarations into a module.

// Config is what Load needs besides the file.
type Config struct {
	Table *native.Table
	// FS, if not nil, is read in place of the machine's files.
	FS       fs.FS
	Settings []Setting
	// Precompiled, if not nil, spares the shipped files the parser and the checker.
	Precompiled *Archive
}

// A Setting replaces the expression of a definition that has no parameters.
type Setting struct{ Name, Value string }

// A Loaded is a rules file with all that it imports.
type Loaded struct {
	*rule.Set
	// Settings has the names that a Setting can have.
	Settings []string

	modules   []*module
	guards    guard.Checker
	unchecked []*guard.Def // those that are not precompiled
}

// CheckUnusedDefs checks, as far as it can, the definitions that no rule uses.
func (l *Loaded) CheckUnusedDefs() error { return tidy(l.guards.CheckUnused(l.unchecked)) }

// Limits on the files of one set.
const (
	maxImportDepth = 64
	maxFileReads   = 10_000
)

type loader struct {
	*Loaded
	config     Config
	start      dsl.Span // of the first file
	loaded     map[file]*module
	reading    []file     // the chain of imports that is open
	importedAt []dsl.Span // where each of those names the next
	reads      int
	replaced   []string // the names of the definitions that are overridden or set
	stageCount int
	errors     []error
	failures   int // how many of them fail has added
}

// Load reads the rules file at a path or, if there is none, the shipped one of that name.
// If text is not empty, it is the file's content. The error joins all that were found.
func Load(name, text string, config Config) (*Loaded, error) {
	l := &loader{Loaded: &Loaded{Set: &rule.Set{Name: name, Table: config.Table}}, config: config, loaded: map[file]*module{}}
	first, err := l.first(name, text)
	if err != nil {
		return nil, err
	}
	l.start = dsl.Span{Source: first.source}
	top := l.module(first)
	for _, setting := range config.Settings {
		l.apply(setting)
	}
	l.finish(top)
	if err := tidy(errors.Join(l.errors...)); err != nil {
		return nil, err
	}
	return l.Loaded, nil
}

func (l *loader) first(name, text string) (*unit, error) {
	if text != "" {
		return l.parse(file{path: name}, dsl.NewSource(name, text)), nil
	}
	where, err := l.locate(name, file{})
	if err != nil {
		return nil, err
	}
	return l.read(where, where)
}

func (l *loader) fail(at dsl.Span, format string, args ...any) {
	if l.failures++; l.failures <= maxErrors+1 {
		l.errors = append(l.errors, at.Errorf(format, args...))
	}
}

// A place is where a declaration stands.
type place struct {
	*unit
	module   *module
	schedule *[]*stage   // where passes go; nil inside a pass
	members  *[]member   // where rules go; nil outside a pass
	scope    guard.Scope // what its expressions can name
	later    *[]func()   // what waits for the end of the file, when all names are known
}

func (p place) expression(t dsl.Token) *guard.Expression {
	return &guard.Expression{At: p.source.At(t), Table: p.table}
}

func (l *loader) module(u *unit) *module {
	m := &module{
		set: l.Loaded, file: u.file, units: []*unit{u}, name: u.file.moduleName(),
		ruleNamed: map[string]*ruleDecl{}, passNamed: map[string]*passDecl{}, defNamed: map[string]*guard.Def{},
	}
	l.loaded[l.identity(u.file)] = m
	l.modules = append(l.modules, m)
	var later []func()
	l.reading = append(l.reading, l.identity(u.file)) // An extend block may import too.
	l.items(place{unit: u, module: m, schedule: &m.schedule, scope: m, later: &later}, u.items, 0, len(u.source.Text))
	for i := 0; i < len(later); i++ {
		later[i]()
	}
	l.reading = l.reading[:len(l.reading)-1]
	return m
}

func (l *loader) block(p place, item *dsl.Item) { l.items(p, item.Items, item.Head.End, item.At.End) }

// items reads what stands between two offsets.
func (l *loader) items(p place, items []*dsl.Item, from, to int) {
	for _, item := range items {
		l.storedRules(p, from, item.At.Start)
		l.item(p, item)
		from = item.At.End
	}
	l.storedRules(p, from, to)
}

func (l *loader) item(p place, item *dsl.Item) {
	switch named := item.Named; {
	case named != nil && named.Override:
		*p.later = append(*p.later, func() { l.override(p, item) })
	case named != nil && named.Def == nil:
		if name := named.Rule.Value; l.isNew("rule", p.source.At(named.Rule), rulesOf(p.module)[name] != nil) {
			l.addRule(p, &ruleDecl{syntax: item.Rule}, p.module.name+"."+name, item.At)
		}
	case named != nil:
		l.def(p, named.Def)
	case item.Global != nil: // The unit reads them all at once.
	case item.Import != nil:
		l.importFile(p, p.source.At(*item.Import))
	case item.Include != nil:
		l.includeFile(p, p.source.At(*item.Include))
	case item.Disable != nil:
		*p.later = append(*p.later, func() { l.disable(p.module, p.source.At(*item.Disable)) })
	case p.schedule == nil:
		l.fail(item.At, "%s cannot stand inside a pass", strings.Fields(item.Head.Text())[0])
	case item.Target != nil:
		l.target(p, p.source.At(*item.Target))
	case item.Pass != nil:
		l.pass(p, item)
	case item.Extend != nil:
		*p.later = append(*p.later, func() { l.extend(p, item) })
	case item.Repeat:
		group, inner := &stage{}, p
		*p.schedule, inner.schedule = append(*p.schedule, group), &group.repeat
		l.block(inner, item)
	default:
		run := &stage{}
		*p.schedule = append(*p.schedule, run)
		*p.later = append(*p.later, func() { run.pass, _ = l.findPass(p.module, p.source.At(*item.Run)) })
	}
}

// open finds the file that an import or include names, unless that is an error.
func (l *loader) open(p place, quoted dsl.Span) (file, bool) {
	name := strings.Trim(quoted.Text(), `"`)
	where, err := l.locate(name, p.file)
	l.importedAt = append(l.importedAt[:len(l.reading)-1], quoted)
	switch l.reads++; {
	case err != nil:
		l.fail(quoted, "%v", err)
	case slices.Contains(l.reading, l.identity(where)):
		var chain []string
		start := slices.Index(l.reading, l.identity(where))
		for _, f := range l.reading[start:] {
			chain = append(chain, f.moduleName())
		}
		for _, at := range l.importedAt[start:] {
			l.fail(at, "import cycle: %s -> %s", strings.Join(chain, " -> "), where.moduleName())
		}
	case len(l.reading) == maxImportDepth:
		l.fail(quoted, "imports may nest at most %d deep", maxImportDepth)
	case l.reads > maxFileReads:
		l.fail(quoted, "there may be at most %d imports and includes in all", maxFileReads)
	default:
		return where, true
	}
	return file{}, false
}

func (l *loader) importFile(p place, at dsl.Span) {
	where, ok := l.open(p, at)
	if !ok {
		return
	}
	imported := l.loaded[l.identity(where)]
	if imported == nil {
		for _, other := range l.modules[1:] {
			// A release may ship a file with any name, so that must be no clash.
			if other.name == where.moduleName() && other.file.shipped == where.shipped {
				l.fail(at, "another imported file is also named %s, so their names would clash; rename one", other.name)
			}
		}
		u, err := l.read(where, where)
		if err != nil {
			l.fail(at, "%v", err)
			return
		}
		imported = l.module(u)
	}
	switch {
	case p.members != nil:
		*p.members = append(*p.members, member{gathered: &gathering{imported, at}})
	case len(*p.schedule)+len(imported.schedule) > maxStages:
		l.fail(at, "a rules file may run at most %d passes", maxStages)
	default:
		*p.schedule = append(*p.schedule, imported.schedule...)
	}
}

func (l *loader) includeFile(p place, at dsl.Span) {
	where, ok := l.open(p, at)
	if !ok {
		return
	}
	var err error
	if p.unit, err = l.read(where, p.module.file); err != nil {
		l.fail(at, "%v", err)
		return
	}
	p.module.units = append(p.module.units, p.unit)
	if folder := path.Dir(where.path); where.shipped && !p.module.file.shipped && isShipped(folder+".rules") {
		// A part of a shipped file may use the definitions of the other parts.
		if whole, err := Load(folder+".rules", "", Config{Table: l.Table, FS: embed.FS{}, Precompiled: l.config.Precompiled}); err == nil {
			p.scope = guestScope{p.module, whole.modules[0]}
		}
	}
	l.reading = append(l.reading, l.identity(where))
	l.items(p, p.items, 0, len(p.source.Text))
	l.reading = l.reading[:len(l.reading)-1]
}

// isNew reports whether a declaration's name is well formed and not yet taken.
func (l *loader) isNew(what string, name dsl.Span, taken bool) bool {
	switch {
	case strings.Contains(name.Text(), "."):
		l.fail(name, "a %s's name has no dot; to replace one of another file, write override", what)
	case taken:
		l.fail(name, "this file already has a %s named %s", what, name.Text())
	default:
		return true
	}
	return false
}

func (l *loader) addRule(p place, r *ruleDecl, name string, at dsl.Span) {
	m := p.module
	r.unit, r.scope = p.unit, p.scope
	r.compiled = rule.Rule{Name: name, Short: name[len(m.name)+1:], At: at, Set: l.Set, Imported: m != l.modules[0]}
	m.rules = append(m.rules, r)
	if p.members == nil {
		if m.main == nil {
			m.main = &passDecl{Pass: rule.Pass{Name: m.name + ".main", At: at, Mode: rule.Fixpoint}}
			l.addPass(p, "main", m.main)
		}
		p.members = &m.main.members
	}
	*p.members = append(*p.members, member{rule: r})
}

func (l *loader) addPass(p place, name string, pass *passDecl) {
	m := p.module
	if m.passNamed[name] != nil {
		l.fail(pass.At, "this file already has a pass named %s", name)
	}
	m.passes, m.passNamed[name] = append(m.passes, pass), pass
	*p.schedule = append(*p.schedule, &stage{pass: pass})
}

var modes = map[string]rule.Mode{"once": rule.Once, "worklist": rule.Worklist, "fixpoint": rule.Fixpoint}

func (l *loader) pass(p place, item *dsl.Item) {
	head := item.Pass
	if !l.isNew("pass", p.source.At(head.Name), false) {
		return
	}
	pass := &passDecl{unit: p.unit}
	pass.Pass = rule.Pass{Name: p.module.name + "." + head.Name.Value, At: item.At, Mode: modes[head.Mode], Backward: head.Order == "backward"}
	if head.When != nil {
		pass.condition = p.expression(*head.When)
	}
	l.addPass(p, head.Name.Value, pass)
	p.schedule, p.members = nil, &pass.members
	l.block(p, item)
}

func (l *loader) def(p place, written *dsl.Definition) {
	m, name := p.module, written.Name.Value
	if l.isNew("def", p.source.At(written.Name), m.defNamed[name] != nil) {
		def := l.newDef(p, m.name+"."+name, written)
		m.defs, m.defNamed[name] = append(m.defs, def), def
	}
}

func (l *loader) newDef(p place, name string, written *dsl.Definition) *guard.Def {
	def := &guard.Def{Name: name, Body: p.expression(written.Body), Scope: p.scope}
	for _, param := range written.Params {
		if slices.Contains(def.Params, param.Name.Value) {
			l.fail(p.source.At(param.Name), "there are two parameters named %s", param.Name.Value)
		}
		def.Params = append(def.Params, param.Name.Value)
	}
	if !p.precompiled {
		l.unchecked = append(l.unchecked, def)
	}
	return def
}
