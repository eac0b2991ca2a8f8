package rule

// This file tells a file's own rules from those that it imports.

// Owns reports whether the rule is named after the file that was given to Load.
func (s *Set) Owns(r *Rule) bool { return r.Name == s.modules[0].name+"."+r.Short }
