package rule

// This file reads a file's declarations into a module.

import (
	"errors"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/guard"
	"github.com/rewrite/rewrite/internal/native"
)

// Config is what Load needs besides the file.
type Config struct {
	Table    *native.Table
	Settings []Setting
	// ToRun says that the rules are only to be run, so the shipped ones need less checking.
	ToRun bool
}

// A Setting replaces the expression of a definition that has no parameters.
type Setting struct{ Name, Value string }

// Limits on the files of one set.
const (
	maxImportDepth = 64
	maxFileReads   = 10_000
)

type loader struct {
	set        *Set
	start      dsl.Span // of the first file
	loaded     map[file]*module
	reading    []file     // the chain of imports that is open
	importedAt []dsl.Span // where each of those names the next
	reads      int
	changed    []string     // the short names of overridden definitions
	unchecked  []*guard.Def // those that users wrote
	stageCount int
	errors     []error
}

// Load reads the rules file at a path or, if there is none, the shipped one of
// that name. Its error joins all that it found.
func Load(name string, config Config) (*Set, error) {
	where, err := locate(name, file{})
	if err != nil {
		return nil, err
	}
	source, err := where.read()
	if err != nil {
		return nil, err
	}
	return load(name, where, source, config)
}

// LoadText is Load for a file whose text is at hand. Its imports are looked for beside name.
func LoadText(name, text string, config Config) (*Set, error) {
	return load(name, file{path: name}, dsl.NewSource(name, text), config)
}

func load(name string, where file, source *dsl.Source, config Config) (*Set, error) {
	set := &Set{Name: name, checker: &guard.Checker{Table: config.Table, TrustShipped: config.ToRun}}
	l := &loader{set: set, start: dsl.Span{Source: source}, loaded: map[file]*module{}}
	top := l.module(where, source)
	for _, setting := range config.Settings {
		l.apply(setting)
	}
	l.finish(top)
	if err := tidy(errors.Join(l.errors...)); err != nil {
		return nil, err
	}
	return set, nil
}

func (l *loader) fail(at dsl.Span, format string, args ...any) {
	if len(l.errors) <= maxErrors {
		l.errors = append(l.errors, at.Errorf(format, args...))
	}
}

// A place is where a declaration stands.
type place struct {
	module   *module
	file     file
	source   *dsl.Source
	schedule *[]*Stage   // where passes go; nil inside a pass
	members  *[]member   // where rules go; nil outside a pass
	scope    guard.Scope // what its expressions can name
	later    *[]func()   // what waits for the end of the file, when all names are known
}

func (l *loader) module(where file, source *dsl.Source) *module {
	m := &module{
		set: l.set, name: where.moduleName(),
		ruleNamed: map[string]*Rule{}, passNamed: map[string]*Pass{}, defNamed: map[string]*guard.Def{},
	}
	l.loaded[where.identity()] = m
	l.set.modules = append(l.set.modules, m)
	var later []func()
	l.reading = append(l.reading, where.identity()) // An extend block may import too.
	l.file(place{module: m, schedule: &m.schedule, scope: m, later: &later}, where, source)
	for i := 0; i < len(later); i++ {
		later[i]()
	}
	l.reading = l.reading[:len(l.reading)-1]
	return m
}

func (l *loader) file(p place, where file, source *dsl.Source) {
	if !where.shipped && !slices.Contains(l.set.Files, where.path) {
		l.set.Files = append(l.set.Files, where.path)
	}
	items, err := dsl.Parse(source)
	if err != nil {
		l.errors = append(l.errors, err)
	}
	p.file, p.source = where, source
	l.items(p, items)
}

func (l *loader) items(p place, items []*dsl.Item) {
	for _, item := range items {
		switch named := item.Named; {
		case named != nil && named.Override:
			*p.later = append(*p.later, func() { l.override(p, item) })
		case named != nil && named.Def != nil:
			l.def(p, named.Def)
		case named != nil:
			l.rule(p, item)
		case item.Import.Value != "":
			l.importFile(p, p.source.At(item.Import))
		case item.Include.Value != "":
			l.includeFile(p, p.source.At(item.Include))
		case item.Disable.Value != "":
			*p.later = append(*p.later, func() { l.disable(p.module, p.source.At(item.Disable)) })
		case p.schedule == nil:
			l.fail(item.At, "%s cannot stand inside a pass", strings.Fields(item.At.Text())[0])
		case item.Target.Value != "":
			l.target(p, p.source.At(item.Target))
		case item.Pass != nil:
			l.pass(p, item)
		case item.Extend != nil:
			*p.later = append(*p.later, func() { l.extend(p, item) })
		case item.Repeat:
			group, inner := &Stage{}, p
			*p.schedule, inner.schedule = append(*p.schedule, group), &group.Repeat
			l.items(inner, item.Items)
		default:
			stage := &Stage{}
			*p.schedule = append(*p.schedule, stage)
			*p.later = append(*p.later, func() { stage.Pass, _ = l.findPass(p.module, p.source.At(item.Run)) })
		}
	}
}

// open finds the file that an import or include names, unless that is an error.
func (l *loader) open(p place, quoted dsl.Span) (file, bool) {
	name := strings.Trim(quoted.Text(), `"`)
	where, err := locate(name, p.file)
	l.importedAt = append(l.importedAt[:len(l.reading)-1], quoted)
	switch l.reads++; {
	case err != nil:
		l.fail(quoted, "%v", err)
	case slices.Contains(l.reading, where.identity()):
		var chain []string
		start := slices.Index(l.reading, where.identity())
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

func (l *loader) read(where file, at dsl.Span) *dsl.Source {
	source, err := where.read()
	if err != nil {
		l.fail(at, "%v", err)
		return dsl.NewSource(where.path, "")
	}
	return source
}

func (l *loader) importFile(p place, at dsl.Span) {
	where, ok := l.open(p, at)
	if !ok {
		return
	}
	imported := l.loaded[where.identity()]
	if imported == nil {
		for _, other := range l.set.modules[1:] {
			if other.name == where.moduleName() {
				l.fail(at, "another imported file is also named %s, so their names would clash; rename one", other.name)
			}
		}
		imported = l.module(where, l.read(where, at))
	}
	switch {
	case p.members != nil:
		*p.members = append(*p.members, member{gathered: imported, at: at})
	case len(*p.schedule)+len(imported.schedule) > maxStages:
		l.fail(at, "a rules file may run at most %d passes", maxStages)
	default:
		*p.schedule = append(*p.schedule, imported.schedule...)
	}
}

func (l *loader) includeFile(p place, at dsl.Span) {
	if where, ok := l.open(p, at); ok {
		l.reading = append(l.reading, where.identity())
		l.file(p, where, l.read(where, at))
		l.reading = l.reading[:len(l.reading)-1]
	}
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

func (l *loader) rule(p place, item *dsl.Item) {
	m, name := p.module, item.Named.Rule.Value
	if !l.isNew("rule", p.source.At(item.Named.Rule), m.ruleNamed[name] != nil) {
		return
	}
	r := &Rule{Name: m.name + "." + name, Short: name, At: item.At, text: item.Rule, scope: p.scope, checker: l.set.checker}
	m.rules, m.ruleNamed[name] = append(m.rules, r), r
	if p.members == nil {
		if m.main == nil {
			m.main = &Pass{Name: m.name + ".main", At: item.At, Mode: Fixpoint}
			l.addPass(p, "main", m.main)
		}
		p.members = &m.main.members
	}
	*p.members = append(*p.members, member{rule: r})
}

func (l *loader) addPass(p place, name string, pass *Pass) {
	m := p.module
	if m.passNamed[name] != nil {
		l.fail(pass.At, "this file already has a pass named %s", name)
	}
	m.passes, m.passNamed[name] = append(m.passes, pass), pass
	*p.schedule = append(*p.schedule, &Stage{Pass: pass})
}

func (l *loader) pass(p place, item *dsl.Item) {
	head := item.Pass
	if !l.isNew("pass", p.source.At(head.Name), false) {
		return
	}
	pass := &Pass{Name: p.module.name + "." + head.Name.Value, At: item.At, Mode: modes[head.Mode], Backward: head.Order == "backward"}
	if head.When.Value != "" {
		pass.condition = &guard.Expression{At: p.source.At(head.When)}
	}
	l.addPass(p, head.Name.Value, pass)
	p.schedule, p.members = nil, &pass.members
	l.items(p, item.Items)
}

func (l *loader) def(p place, written *dsl.Definition) {
	m, name := p.module, written.Name.Value
	if l.isNew("def", p.source.At(written.Name), m.defNamed[name] != nil) {
		def := l.newDef(p, m.name+"."+name, written)
		m.defs, m.defNamed[name] = append(m.defs, def), def
	}
}

func (l *loader) newDef(p place, name string, written *dsl.Definition) *guard.Def {
	def := &guard.Def{Name: name, Body: &guard.Expression{At: p.source.At(written.Body)}, Scope: p.scope}
	for _, param := range written.Params {
		if slices.Contains(def.Params, param.Name.Value) {
			l.fail(p.source.At(param.Name), "there are two parameters named %s", param.Name.Value)
		}
		def.Params = append(def.Params, param.Name.Value)
	}
	if !p.file.shipped {
		l.checkLater(def)
	}
	return def
}
