package cli

// This file is "rewrite check".

import "github.com/rewrite/rewrite/engine"

func check(in *invocation) error {
	settings := in.config()
	declareSettings(in.flags, &settings)
	files, err := in.parse()
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return usagef("no rules file to check")
	}
	config := in.config(files...)
	config.Set = settings.Set
	warnings, err := engine.Check(config)
	for _, warning := range warnings {
		printError(warning)
	}
	return err
}
