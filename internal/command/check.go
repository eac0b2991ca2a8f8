package command

// This file is "rewrite check".

import "github.com/rewrite/rewrite/internal/rule"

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
		return set.Check()
	})
	if err != nil {
		return err
	}
	return requireSettingsUsed(settings, sets)
}
