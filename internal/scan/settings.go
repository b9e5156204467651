package scan

import (
	"cmp"

	"piscope/internal/record"
)

// settings follows the model and the thinking level along each branch of a file.
type settings struct {
	trail record.Trail[*record.Setting]
	start *record.Setting // what the header says
	// latest is the last model that any branch used.
	latest string
}

func (t *settings) reset(s *record.Session) {
	t.trail.Reset()
	t.start, t.latest = &record.Setting{Model: s.Model, Thinking: s.Thinking}, s.Model
}

func (t *settings) add(e *record.Entry) {
	e.Before = cmp.Or(t.trail.At(e.Parent), t.start)
	e.Setting = e.Before
	if e.Repeat {
		return
	}
	if e.Role == record.Assistant || e.Kind == record.ModelChange || e.Kind == record.ThinkingChange {
		if next := applied(*e.Before, e); next != *e.Before {
			e.Setting = new(next)
		}
	}
	t.trail.Set(e, e.Setting)
	t.latest = cmp.Or(e.Setting.Behind, e.Setting.Model, t.latest)
}

func applied(s record.Setting, e *record.Entry) record.Setting {
	if e.Kind != record.ThinkingChange && e.Model != s.Model {
		s.Model, s.Behind = e.Model, ""
	}
	if e.Role == record.Assistant && !e.Failed() {
		s.Behind = e.BilledModel
	}
	s.Thinking = cmp.Or(e.Thinking, s.Thinking)
	return s
}

// filterKey is the model that a filter takes e to belong to. A branch that has
// named none goes with the latest in the file, so that no spend escapes every filter.
func (t *settings) filterKey(e *record.Entry) string { return cmp.Or(e.BilledModel, t.latest) }
