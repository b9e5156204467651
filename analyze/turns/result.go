// Package turns reads one session as a conversation: each prompt, what followed
// it and what that cost. The terminal and the HTML page both show its result.
package turns

import (
	"piscope/analyze"
	"piscope/internal/record"
)

// Result is some or all of a session's turns. Its spend is the whole session's.
type Result struct {
	SessionID string `json:"sessionId" null:"zero"`
	Name      string `json:"name" null:"zero"`
	File      string `json:"file"`
	Workspace string `json:"workspace" null:"zero"`
	Share
	// Line is the entry that a place asked for: the one at its line, else the nearest before.
	Line int `json:"line" null:"zero"`
	// TurnCount is the number of prompts in the file, on every branch.
	TurnCount int `json:"turnCount"`
	// Opening is what precedes the first prompt, as turn 0. It is nil unless that
	// holds conversation, spend or the place asked for.
	Opening *Turn  `json:"opening"`
	Turns   []Turn `json:"turns"`
	// Elsewhere is what Turns leave of the session's spend and requests, the opening's included.
	Elsewhere Share `json:"elsewhere"`
	// OmittedCount is how many chosen turns a budget left out, and OmittedTurns the numbers of the
	// first few. NextLine is where the budget ended the last turn shown, if it did.
	OmittedCount int   `json:"omittedCount"`
	OmittedTurns []int `json:"omittedTurns"`
	NextLine     int   `json:"nextLine" null:"zero"`
}

// A Share is what some entries add to the session's total.
type Share struct {
	analyze.Spend
	analyze.RequestCounts
	Estimate analyze.Estimate `json:"estimate"`
}

func (s *Share) merge(o *Share) {
	s.Merge(&o.Spend)
	s.Estimate.Cost += o.Estimate.Cost
	s.Estimate.Tokens += o.Estimate.Tokens
	s.Requests += o.Requests
	s.FailedRequests += o.FailedRequests
}

// A Turn is a prompt and every entry up to the next prompt in the file.
type Turn struct {
	Number   int   `json:"turn"`
	Line     int   `json:"line"`
	LastLine int   `json:"lastLine"`
	Time     int64 `json:"timestamp" null:"zero"`
	// Prompt is the start of the prompt on one line, if text was asked for.
	Prompt string `json:"prompt" null:"zero"`
	Share
	// StoppedReplies counts the requests that used tokens and then ended in an error or an abort.
	StoppedReplies int64 `json:"stoppedReplies"`
	// Calls, Errors and Unfinished count tool calls, without those nested in a script.
	Calls      int64 `json:"calls"`
	Errors     int64 `json:"errors"`
	Unfinished int64 `json:"unfinished"`
	// NestedErrors counts the calls that failed inside a script.
	NestedErrors int64 `json:"nestedErrors"`
	// HiddenFailures counts the commands that failed with no error flag. They are not among Errors.
	HiddenFailures int64 `json:"hiddenFailures"`
	// Context is the last size that a reply of the turn measured, and Growth its change
	// from the last one before the prompt on its branch, or from nothing.
	Context int64  `json:"context" null:"zero"`
	Growth  *int64 `json:"growth"`
	// Abandoned is set when the prompt is not on the branch that Pi would resume,
	// and Inherited when it was copied from the session that this one was forked from.
	Abandoned bool `json:"abandoned"`
	Inherited bool `json:"inherited"`
	// AbandonedReplies counts the turn's replies that are not on that branch.
	AbandonedReplies int64 `json:"abandonedReplies"`
	// Steps is empty if they were not asked for. Around a place it holds only the
	// nearest, and StepsBefore and StepsAfter count the rest.
	Steps       []*Step `json:"steps"`
	StepsBefore int     `json:"stepsBefore"`
	StepsAfter  int     `json:"stepsAfter"`

	hasConversation bool
}

// Failures counts the calls and requests that failed, with or without an error flag.
func (t *Turn) Failures() int64 {
	return t.Errors + t.NestedErrors + t.HiddenFailures + t.FailedRequests + t.StoppedReplies
}

// A Kind is what a step is.
type Kind string

// The kinds of step.
const (
	Prompt        Kind = "prompt"
	Reply         Kind = "reply" // a request; its content follows as further steps
	ReplyText     Kind = "text"
	Thinking      Kind = "thinking"
	Call          Kind = "call"
	Failure       Kind = "failure" // why a request failed
	Command       Kind = "command" // a `!` command
	Compaction    Kind = "compaction"
	BranchSummary Kind = "branchSummary"
	Extension     Kind = "extension" // a message that an extension added
	PromptChange  Kind = "systemPrompt"
	Setting       Kind = "setting" // a change of model or thinking level
	Edit          Kind = "contextEdit"
	// Other is any other entry that cost something or was asked for. Its text is its JSON.
	Other Kind = "other"
)

// A Step is one thing that was said or done.
type Step struct {
	Kind Kind `json:"kind"`
	Line int  `json:"line"`
	// Name is the model, tool, stop reason or type of entry.
	Name string `json:"name" null:"zero"`
	// Subject is the file that a call changes, or all its arguments if they are few and short.
	Subject string `json:"subject" null:"zero"`
	Content
	// Diff is set when the text is lines that start with +, - or a space.
	Diff bool `json:"diff" null:"zero"`
	// Jump is set when the entry continues from an earlier point of the session.
	Jump bool `json:"jump" null:"zero"`
	// Abandoned is set on an entry that a rewind left behind, unless it left the whole turn.
	Abandoned bool `json:"abandoned" null:"zero"`
	// Context is the size that a reply measured, its own output included.
	Context int64 `json:"context" null:"zero"`
	// Growth is the change in Context from the last size measured on the branch, or from nothing.
	Growth int64 `json:"-"`
	// ResultFiltered is set on a call whose result is outside the selected dates.
	ResultFiltered bool `json:"-"`
	// Spend is what the entry added to the total, if anything.
	Spend *analyze.Spend `json:"spend" null:"zero"`
	// Agents is the sub-agents that an entry other than a result reports.
	Agents []Agent `json:"agents" null:"zero"`
	// Result is the outcome of a call or a command. A call without one is unfinished.
	Result *Outcome `json:"result" null:"zero"`
}

// An Outcome is what came of a call.
type Outcome struct {
	Line   int  `json:"line"`
	Failed bool `json:"failed"`
	// Hidden is set if a command has no error flag, but its output shows that it failed.
	Hidden bool `json:"hiddenFailure" null:"zero"`
	// Duration is nil unless the call's own was recorded.
	Duration *float64 `json:"durationMs" null:"zero"`
	Content
	// Nested is the calls that a script made.
	Nested []NestedCall `json:"nested" null:"zero"`
	// Spend is that of the tool and of the sub-agents that it ran, if any.
	Spend *analyze.Spend `json:"spend" null:"zero"`
	// Agents is those sub-agents.
	Agents []Agent `json:"agents" null:"zero"`
}

// A NestedCall is a call made by a script.
type NestedCall struct {
	Tool   string            `json:"tool"`
	Status record.CallStatus `json:"status"`
	ID     string            `json:"-"`
	// Error is what a failed one said, if text was asked for.
	Error *Text `json:"error" null:"zero"`
}

// Content is the size of something said, and its text if that was asked for.
type Content struct {
	// Size is in tokens, estimated as chars/4.
	Size   int64 `json:"size" null:"zero"`
	Images int   `json:"images" null:"zero"`
	Text   *Text `json:"text" null:"zero"`
}

// At reports whether the step, or its result, is the entry at a line.
func (s *Step) At(line int) bool { return s.Line == line || s.Result != nil && s.Result.Line == line }
