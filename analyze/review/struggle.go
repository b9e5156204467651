package review

import (
	"cmp"
	"slices"

	"piscope/analyze"
	"piscope/internal/record"
)

// StruggleKind is what stood in the way.
type StruggleKind string

// The kinds of struggle.
const (
	CommandStruggle  StruggleKind = "command"  // a command or another tool kept failing
	EditStruggle     StruggleKind = "edit"     // the edits of one file did not apply
	CheckStruggle    StruggleKind = "check"    // a check stayed red while the code changed
	ProviderStruggle StruggleKind = "provider" // requests kept ending in errors
	UserStruggle     StruggleKind = "user"     // the user kept stopping or correcting the agent
)

// A Struggle is a stretch of a session with repeated attempts at one obstacle.
// Its texts are masked, and then cut.
type Struggle struct {
	// Position is that of the first failure, and EndLine that of the last attempt.
	record.Position
	EndLine int          `json:"endLine"`
	Kind    StruggleKind `json:"kind"`
	// Obstacle is what the failures said most often, or for a user, an objection of theirs.
	Obstacle string `json:"obstacle"`
	// Subject is the command, path or model that met Obstacle. It is nil for a user.
	Subject *string `json:"subject"`
	// Attempts counts the requests that tried, the one that worked included. Failures is those that did not.
	Attempts int `json:"attempts"`
	Failures int `json:"failures"`
	// ActiveMs leaves out long pauses. Like the requests and their spend, it is in no other struggle.
	ActiveMs int64 `json:"activeMs"`
	Requests int64 `json:"requests"`
	analyze.Spend
	// Resolved is false if no attempt was seen to work, though the agent may have found another way.
	// For a user, it says that the agent then finished a turn that was not objected to.
	Resolved bool `json:"resolved"`
	// Worked is nil unless Resolved, and for a user.
	Worked *Fix `json:"worked"`

	Source *record.Session `json:"-"`
	// Started is the time of the first failure, in ms.
	Started int64 `json:"-"`
	// Tool is that of Subject, and Repeats how many of the failures said Obstacle.
	Tool    string `json:"-"`
	Repeats int    `json:"-"`
}

// A Fix is the attempt that got past an obstacle.
type Fix struct {
	record.Position
	// Subject is the command that succeeded or the check that at last ran, the path of the edit that applied, or the model that answered.
	Subject string `json:"subject"`
	// Edited and Ran are the last few files changed, and commands run that could change
	// something, between the last failure and this attempt.
	Edited []string `json:"edited"`
	Ran    []string `json:"ran"`
}

// Quotes visits each text of s, with the file that it is from.
func (s *Struggle) Quotes(visit func(file, text string)) {
	visit(s.File, s.Obstacle)
	visit(s.File, analyze.OrZero(s.Subject))
	s.Worked.quotes(visit)
}

func (f *Fix) quotes(visit func(file, text string)) {
	if f == nil {
		return
	}
	for _, text := range slices.Concat([]string{f.Subject}, f.Edited, f.Ran) {
		visit(f.File, text)
	}
}

// costliestFirst ranks unpriced work by its tokens, and work that used none by its failures.
func costliestFirst(struggles []Struggle) {
	slices.SortStableFunc(struggles, func(a, b Struggle) int {
		return cmp.Or(analyze.CostlierFirst(a.Spend, b.Spend), cmp.Compare(b.Failures, a.Failures))
	})
}
