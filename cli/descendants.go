package cli

import (
	"strings"

	"piscope/internal/store"
)

// descendantHint tells a user with no history of those that Pi's descendants keep.
// It is empty if there is nothing to tell.
func (in *input) descendantHint() string {
	if in.named || len(in.Sessions)+len(in.Known) > 0 || in.app.Descendants || len(in.app.SessionsDirs) > 0 {
		return ""
	}
	var places []string
	program := ""
	for _, d := range in.Store.Descendants() {
		if d.Program == program {
			places[len(places)-1] += " and " + in.Store.Shown(d.Path)
			continue
		}
		program = d.Program
		places = append(places, d.Program+" keeps sessions in "+in.Store.Shown(d.Path))
	}
	if len(places) == 0 {
		return ""
	}
	return strings.Join(places, "; ") + ". Add --descendants to look there."
}

// noSessions is the error of a command that needs a session and found none.
func (in *input) noSessions() error {
	if hint := in.descendantHint(); hint != "" {
		return &store.NotFoundError{Message: in.Scope + "; " + hint}
	}
	return &store.NotFoundError{Message: in.Scope}
}
