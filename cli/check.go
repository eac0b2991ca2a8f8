package cli

// This file is "rewrite check".

import (
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/shadow"
)

func check(in *invocation) error {
	var settings []rule.Setting
	declareSettings(in.flags, &settings)
	files, err := in.parse()
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return usagef("no rules file to check")
	}
	var sets []*rule.Set
	err = forEach(files, func(name string) error {
		set, err := in.loadSet(name, settings)
		if err != nil {
			return err
		}
		sets = append(sets, set)
		if err := set.Check(); err != nil {
			return err
		}
		for _, warning := range shadow.Warnings(set) {
			printError(warning)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return requireSettingsUsed(sets)
}
