// Package shell tells how a shell command really ended. An exit status is only that of
// the last stage, so `| head` hides a red check, and a search that finds nothing is flagged.
package shell

// A Run is a command and what was recorded of its end.
type Run struct {
	Command string
	// Output is called at most once, and only if the command leaves the verdict open.
	Output func() string
	Size   int // of the output, in bytes or nearly
	// Flagged is set if the status was not 0. Exit is that status, if Output does not end with it.
	Flagged bool
	Exit    int
	Aborted bool
	// Unseen is set if the record lacks the output, and NoStatus if it lacks the status. Silence then proves nothing.
	Unseen, NoStatus bool
}

// A Verdict is how a command ended. It may be kept, and must not be changed.
type Verdict struct {
	// Failed is set if the command really failed: it is Hidden, or flagged and not Harmless.
	Failed bool
	// Hidden is set if there was no error flag, but the output shows a failure.
	Hidden bool
	// Harmless is set if there was a flag but no fault: a search with no match, a
	// trailing pkill, or an abort.
	Harmless          bool
	Aborted, TimedOut bool
	// Launches is set if it leaves a program running. Answer is whether a server on this machine answered its last request.
	Launches bool
	Answer   Outcome
	// Checks are those that the command ran, in order.
	Checks []Check
	// Obstacle is the most telling line of a failure: whole, without colours, and not masked.
	Obstacle string
	// Signature is the same for failures that met one fault, whatever their numbers and paths.
	// It is 0 if the output names no fault.
	Signature uint64
}

// A Check is a run of tests, a build, a linter or a type checker.
type Check struct {
	Kind Kind
	// Key names it without flags, paths or wrappers: "go test", "tsc", "npm run lint". It is not masked.
	Key     string
	Outcome Outcome
}

// Kind is what a check does.
type Kind string

// The kinds of check.
const (
	Test  Kind = "test"
	Build Kind = "build"
	Lint  Kind = "lint"
	Types Kind = "types"
	// Mixed is a script or hook that may do any of those, such as `npm run check`.
	Mixed Kind = "check"
)

// Outcome is how a check ended.
type Outcome uint8

// The outcomes.
const (
	Unknown Outcome = iota
	Passed
	Failed
)

// Check is the one that sums up the command: the first that failed, else the last.
// It is nil if the command ran none, or v is nil.
func (v *Verdict) Check() *Check {
	if v == nil || len(v.Checks) == 0 {
		return nil
	}
	for i := range v.Checks {
		if v.Checks[i].Outcome == Failed {
			return &v.Checks[i]
		}
	}
	return &v.Checks[len(v.Checks)-1]
}

// IsHidden reports whether v, which may be nil, is a failure that has no error flag.
func (v *Verdict) IsHidden() bool { return v != nil && v.Hidden }
