package query

import (
	"cmp"
	"context"

	"piscope/analyze/spend"
	"piscope/internal/record"
)

// An Unnamed is a row that shows a session with no name.
type Unnamed struct {
	// Key is the session's id, or without one its file. File tells apart files that share an id, and may be empty.
	Key, File string
	// Show is given the start of the first prompt, if there is one.
	Show func(prompt string)
}

// ShowFirstPrompts follows a question. It reads only the sessions of the rows, and learns the
// secrets that their prompts could hold, so that the renderer masks them.
func ShowFirstPrompts(ctx context.Context, in *Input, rows []Unnamed) error {
	if len(rows) == 0 {
		return nil
	}
	type place struct{ key, file string }
	waiting := make(map[place][]Unnamed)
	for _, row := range rows {
		at := place{row.Key, row.File}
		waiting[at] = append(waiting[at], row)
	}
	var sessions []*record.Session
	for _, s := range in.Sessions {
		if key := cmp.Or(s.ID, s.File); s.Name == "" && len(waiting[place{key, s.File}])+len(waiting[place{key, ""}]) > 0 {
			sessions = append(sessions, s)
		}
	}
	prompts := &spend.FirstPrompts{Redactor: in.Redactor, Of: make(map[*record.Session]string)}
	if err := in.over(sessions...).rescan(ctx, prompts); err != nil {
		return err
	}
	files := quoted{}
	for _, s := range sessions {
		prompt, key := prompts.Of[s], cmp.Or(s.ID, s.File)
		if prompt == "" {
			continue
		}
		for _, at := range []place{{key, s.File}, {key, ""}} {
			for _, row := range waiting[at] {
				files.add(s.File, prompt)
				row.Show(prompt)
			}
			delete(waiting, at)
		}
	}
	return in.learnQuoted(ctx, files)
}
