package review

import (
	"piscope/analyze"
	"piscope/analyze/shell"
	"piscope/internal/record"
)

// Result is the review of one session, or of a history. Of a history, it quotes
// no prompt or reply, and of a hidden failure gives only the place.
type Result struct {
	SessionCount int `json:"sessionCount"`
	// WithoutText counts the sessions whose calls were emptied, as by an export of metadata. Little can be told of those.
	WithoutText int `json:"withoutText"`
	analyze.Total
	// Session and LastCheck are nil for a history.
	Session   *Session `json:"session"`
	LastCheck *Check   `json:"lastCheck"`
	// Counts are the lengths of the lists before any limit.
	Counts Counts `json:"counts"`
	// Unquoted counts the struggles and commits of a large history that are listed without their
	// text, since masking it would mean reading their sessions again. With a limit there are none.
	Unquoted int `json:"unquoted"`
	// Struggles run costliest first.
	Struggles []Struggle `json:"struggles"`
	// InStruggles is the spend of them all.
	InStruggles analyze.Spend `json:"inStruggles"`
	// Recurring are the obstacles met in three sessions or more.
	Recurring []Recurring `json:"recurring"`
	// Files run most edited first, and the lists after it in the order of their sessions.
	Files          []File          `json:"files"`
	Commits        []Commit        `json:"commits"`
	Interruptions  []Interruption  `json:"interruptions"`
	HiddenFailures []HiddenFailure `json:"hiddenFailures"`
}

// Counts says how many there are of each thing that a Result lists.
type Counts struct {
	Struggles      int `json:"struggles"`
	Recurring      int `json:"recurring"`
	Files          int `json:"files"`
	Commits        int `json:"commits"`
	Interruptions  int `json:"interruptions"`
	HiddenFailures int `json:"hiddenFailures"`
}

// A Session says what one was for and how it ended.
type Session struct {
	ID        string `json:"sessionId" null:"zero"`
	Name      string `json:"name" null:"zero"`
	File      string `json:"file"`
	Workspace string `json:"workspace" null:"zero"`
	// Started and LastActivity are the times of its first and last message.
	Started      int64 `json:"started" null:"zero"`
	LastActivity int64 `json:"lastActivity" null:"zero"`
	TurnCount    int   `json:"turnCount"`
	// LastTurn is the number of the last, which a fork counts on from its source.
	LastTurn int `json:"-"`
	// FirstPrompt is the first with any text. A fork's is its own. If it is as short
	// as a greeting, LaterPrompt is the first that is longer.
	FirstPrompt *Quote `json:"firstPrompt"`
	LaterPrompt *Quote `json:"laterPrompt"`
	// LastReply is the last that had any text.
	LastReply *Quote `json:"lastReply"`
	// Status is how the conversation stood at its last message. It says nothing of the work.
	Status       record.Status `json:"status" null:"zero"`
	StatusReason string        `json:"statusReason" null:"zero"`

	Source *record.Session `json:"-"`

	inherited bool // FirstPrompt is from before a fork
}

// A Quote is the start of a message, masked and on one line.
type Quote struct {
	Line int    `json:"line"`
	Turn int    `json:"turn"`
	Text string `json:"text"`
}

// A Check is a run of tests, a build, a linter or a type checker.
type Check struct {
	record.Position
	Kind shell.Kind `json:"kind"`
	// Name is the check without flags or paths, and Command all that was run with it.
	Name    string `json:"name"`
	Command string `json:"command"`
	// Passed is nil if the record does not tell.
	Passed *bool `json:"passed"`
	// Hidden is set if it failed with no error flag.
	Hidden bool `json:"hidden"`
	// Obstacle is the most telling line of a failure.
	Obstacle string `json:"obstacle" null:"zero"`
	// EditsAfter counts the edits and writes that it came too early to check.
	EditsAfter int `json:"editsAfter"`
}

// A File is one that edits or writes changed. Its position is that of the last.
type File struct {
	// Path is relative to Workspace, if it is inside.
	Path      string `json:"path"`
	Workspace string `json:"workspace" null:"zero"`
	Edits     int    `json:"edits"`
	// Turns are those that made the edits. They are left out for a history.
	Turns []int `json:"turns"`
	record.Position

	lastCall int
}

// A Commit is one that a command made. If it was amended, it is the latest form.
type Commit struct {
	// Hash is nil for a quiet commit that no log showed.
	Hash    string `json:"hash" null:"zero"`
	Subject string `json:"subject" null:"zero"`
	Turn    int    `json:"turn"`
	// Amends counts the times that it was amended.
	Amends int `json:"amends"`
	record.Position
}

// An Interruption is a reply that was aborted.
type Interruption struct {
	record.Position
	Turn int `json:"turn"`
	// Next is the prompt that followed, unless the agent went on without one.
	Next *Quote `json:"next"`
}

// A HiddenFailure is a shell result that has no error flag, and whose output shows a failure.
type HiddenFailure struct {
	record.Position
	Command  string `json:"command" null:"zero"`
	Obstacle string `json:"obstacle" null:"zero"`
}

// Limit keeps the first n of each list, or all if n is 0.
func (r *Result) Limit(n int) {
	r.Struggles, r.Recurring = analyze.First(r.Struggles, n), analyze.First(r.Recurring, n)
	r.Files, r.Commits = analyze.First(r.Files, n), analyze.First(r.Commits, n)
	r.Interruptions, r.HiddenFailures = analyze.First(r.Interruptions, n), analyze.First(r.HiddenFailures, n)
}

// DropText takes out every prompt, reply, command and error, and leaves the figures, places and paths.
func (r *Result) DropText() {
	if s := r.Session; s != nil {
		s.FirstPrompt, s.LaterPrompt, s.LastReply = nil, nil, nil
	}
	if c := r.LastCheck; c != nil {
		c.Name, c.Command, c.Obstacle = string(c.Kind), "", ""
	}
	bare := func(f *Fix) *Fix {
		if f == nil {
			return nil
		}
		return &Fix{Position: f.Position, Edited: f.Edited}
	}
	for i := range r.Struggles {
		s := &r.Struggles[i]
		s.Obstacle, s.Subject, s.Worked = "", nil, bare(s.Worked)
	}
	for i := range r.Recurring {
		o := &r.Recurring[i]
		o.Obstacle, o.Subject, o.Worked = "", "", bare(o.Worked)
	}
	for i := range r.Commits {
		r.Commits[i].Subject = ""
	}
	for i := range r.Interruptions {
		r.Interruptions[i].Next = nil
	}
	for i, f := range r.HiddenFailures {
		r.HiddenFailures[i] = HiddenFailure{Position: f.Position}
	}
}

// alwaysQuoted is how many of the costliest struggles keep their text.
const alwaysQuoted = 10

// QuoteIf offers the texts of each row of a history's result, those that matter most first, and
// empties those that keep refuses. Recurring obstacles, files and the costliest struggles go to need instead.
func (r *Result) QuoteIf(need func(file, text string), keep func(file, text string) bool) {
	for i := range r.Recurring {
		r.Recurring[i].Quotes(need)
	}
	for i := range r.Files {
		need(r.Files[i].File, r.Files[i].Path)
	}
	for i := range r.Struggles {
		s, kept := &r.Struggles[i], true
		if i < alwaysQuoted {
			s.Quotes(need)
		}
		if s.Quotes(func(file, text string) { kept = kept && keep(file, text) }); !kept {
			s.Obstacle, s.Subject, s.Worked = "", nil, nil
			r.Unquoted++
		}
	}
	for i := len(r.Commits) - 1; i >= 0; i-- {
		if c := &r.Commits[i]; !keep(c.File, c.Subject) {
			c.Subject = ""
			r.Unquoted++
		}
	}
}
