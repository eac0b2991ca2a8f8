package compiler

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/targets"
)

// This file stores the schedule that each shipped file loads to. A run of one as it is
// then takes no time for each rule, unless it comes to report on the rules.

// A Program is a rules file as far as running it needs.
type Program struct {
	// Set has at least its Name, Files, Target and Schedule. Its passes may lack their Rules.
	*rule.Set
	// Whole returns the file as Load does.
	Whole func() *Loaded

	archive *Archive
}

// A storedProgram's passes have Places instead of Rules.
type storedProgram struct {
	Name, Target string
	Schedule     []*rule.Stage
}

// Open is Load for a file that is to be run.
func Open(name, text string, config Config) (*Program, error) {
	if stored := config.Precompiled.program(name); stored != nil && text == "" && len(config.Settings) == 0 {
		if where, _ := (&loader{config: config}).locate(name, file{}); where.shipped {
			set := &rule.Set{Name: name, Schedule: stored.Schedule}
			if stored.Target != "" {
				set.Target, _ = targets.Load(stored.Target) // It is shipped.
			}
			return &Program{set, sync.OnceValue(func() *Loaded { return config.Precompiled.load(name, config.Table) }), config.Precompiled}, nil
		}
	}
	loaded, err := Load(name, text, config)
	if err != nil {
		return nil, err
	}
	return ProgramOf(loaded), nil
}

// ProgramOf wraps a file that is loaded already.
func ProgramOf(loaded *Loaded) *Program {
	return &Program{Set: loaded.Set, Whole: func() *Loaded { return loaded }}
}

// Code returns what rule i of one of the program's passes compiles to.
func (p *Program) Code(pass *rule.Pass, i int) *rule.Code {
	if pass.Rules != nil {
		return pass.Rules[i].Code
	}
	return p.archive.Codes.At(int(binary.LittleEndian.Uint32([]byte(pass.Places[4*i:][:4]))))
}

// Rules returns the rules of one of the program's passes.
func (p *Program) Rules(pass *rule.Pass) []*rule.Rule {
	if pass.Rules != nil {
		return pass.Rules
	}
	return rule.Passes(p.Whole().Schedule)[slices.Index(rule.Passes(p.Schedule), pass)].Rules
}

func (a *Archive) program(name string) *storedProgram {
	for i := 0; a != nil && i < len(a.Programs); i++ {
		if a.Programs[i].Name == name {
			return &a.Programs[i]
		}
	}
	return nil
}

// storePrograms stores each of the files whose rules are all precompiled. Those that override a definition are not.
func (a *Archive) storePrograms(names []string) {
	places := map[*rule.Code]string{}
	for i := range a.Codes.Len() {
		places[a.Codes.At(i)] = string(binary.LittleEndian.AppendUint32(nil, uint32(i)))
	}
	type identity struct {
		name, places string
		when         *rule.Expr
	}
	shared, complete := map[identity]*rule.Pass{}, false
	var convert func(schedule []*rule.Stage) []*rule.Stage
	convert = func(schedule []*rule.Stage) (stages []*rule.Stage) {
		for _, s := range schedule {
			if s.Pass == nil {
				stages = append(stages, &rule.Stage{Repeat: convert(s.Repeat)})
				continue
			}
			pass := *s.Pass
			for _, r := range pass.Rules {
				pass.Places, complete = pass.Places+places[r.Code], complete && places[r.Code] != ""
			}
			key := identity{pass.Name, pass.Places, pass.When}
			if pass.Rules = nil; shared[key] == nil {
				shared[key] = &pass
			}
			stages = append(stages, &rule.Stage{Pass: shared[key]})
		}
		return stages
	}
	for _, name := range names {
		loaded := a.load(name, a.table)
		complete = true
		stored := storedProgram{Name: name, Schedule: convert(loaded.Schedule)}
		if loaded.Target != nil {
			stored.Target = loaded.Target.Name
		}
		if complete {
			a.Programs = append(a.Programs, stored)
		}
	}
}
