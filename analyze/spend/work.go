package spend

import (
	"strings"

	"piscope/analyze"
	"piscope/analyze/shell"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// WorkCounts says what some work was like, in figures that add up.
type WorkCounts struct {
	// Prompts are the user's, so a sub-agent's task is none.
	Prompts int64 `json:"prompts"`
	// Attempts are the replies, however they ended. ProviderErrors and Aborts are
	// among them, whether or not they used tokens first.
	Attempts       int64 `json:"attempts"`
	ProviderErrors int64 `json:"providerErrors"`
	Aborts         int64 `json:"aborts"`
	// Edits are the calls that tried to change part of a file, nested ones too.
	Edits       int64 `json:"edits"`
	FailedEdits int64 `json:"failedEdits"`
	// Timed counts the replies that tell a speed: TimedOutput tokens in TimedMs.
	Timed       int64   `json:"timedReplies"`
	TimedOutput int64   `json:"timedOutput"`
	TimedMs     float64 `json:"timedMs"`
}

// shortestReply is in ms. Two times that are closer were not taken at the start and
// the end of a request, but together, as by a program that converts sessions.
const shortestReply = 50

// addReply counts a reply. One that failed tells no speed, as its tokens are not all reported.
func (n *WorkCounts) addReply(e *work.Step) {
	n.Attempts++
	switch ms, _ := e.Latency(); {
	case e.Stop == record.StopError:
		n.ProviderErrors++
	case e.Stop == record.StopAborted:
		n.Aborts++
	case e.Usage.Output > 0 && (ms >= shortestReply || e.Timed && ms > 0):
		n.Timed, n.TimedOutput, n.TimedMs = n.Timed+1, n.TimedOutput+e.Usage.Output, n.TimedMs+ms
	}
}

// addEdits counts a call and those that it made, during the step of its result.
func (n *WorkCounts) addEdits(c *work.Call) {
	if failed := editFailed(c); failed != nil {
		n.Edits++
		if *failed {
			n.FailedEdits++
		}
	}
	for i := range c.Inner {
		n.addEdits(&c.Inner[i])
	}
}

// editFailed is nil unless c is an edit that ran. One that the user stopped says nothing of the model.
func editFailed(c *work.Call) *bool {
	if c.Action != record.Edit || c.Status == record.CallUnfinished || c.Status == record.CallError && shell.SaysAborted(strings.TrimSpace(c.ErrorText())) {
		return nil
	}
	return new(c.Status == record.CallError)
}

func (n *WorkCounts) merge(o *WorkCounts) {
	*n = WorkCounts{
		n.Prompts + o.Prompts, n.Attempts + o.Attempts, n.ProviderErrors + o.ProviderErrors, n.Aborts + o.Aborts,
		n.Edits + o.Edits, n.FailedEdits + o.FailedEdits, n.Timed + o.Timed, n.TimedOutput + o.TimedOutput, n.TimedMs + o.TimedMs,
	}
}

// speed is output tokens a second, the wait for the first included, or nil if no reply tells.
func (n *WorkCounts) speed() *float64 {
	if n.Timed == 0 {
		return nil
	}
	return new(float64(n.TimedOutput) * 1000 / n.TimedMs)
}

// EnoughToCompare is the least count behind a rate that is not marked as thin. It is a rule of thumb.
const EnoughToCompare = 30

// Work is WorkCounts with their rates. A rate is nil if what to divide by is 0 or not all recorded.
type Work struct {
	WorkCounts
	RequestsPerPrompt *float64 `json:"requestsPerPrompt"`
	TokensPerPrompt   *float64 `json:"tokensPerPrompt"`
	// CostPerPrompt leaves out unpriced tokens, and is nil if no token has a price.
	CostPerPrompt         *analyze.Dollars `json:"costPerPrompt"`
	OutputTokensPerSecond *float64         `json:"outputTokensPerSecond"`
	// Thin names those of prompts, attempts, edits and timedReplies that are too few to compare the rates over them.
	Thin []string `json:"thin"`
}

// rates finishes a group's work. It is nil if no file of the group records any.
func (g *groupSums) rates() *Work {
	n := g.work
	if g.partial && n.Prompts+n.Attempts == 0 {
		return nil
	}
	w := &Work{WorkCounts: n, OutputTokensPerSecond: n.speed()}
	if !g.partial && n.Prompts > 0 {
		w.RequestsPerPrompt, w.TokensPerPrompt = analyze.RateOf(g.Requests, n.Prompts).Rate, analyze.RateOf(g.Tokens.Total, n.Prompts).Rate
		if cost := g.KnownCost(); cost != nil {
			w.CostPerPrompt = new(*cost / analyze.Dollars(n.Prompts))
		}
	}
	for _, c := range []analyze.Count{
		{Key: "prompts", Count: n.Prompts}, {Key: "attempts", Count: n.Attempts}, {Key: "edits", Count: n.Edits}, {Key: "timedReplies", Count: n.Timed},
	} {
		if IsThin(c.Count) {
			w.Thin = append(w.Thin, c.Key)
		}
	}
	return w
}

// IsThin reports whether there is a rate over so many, and it is too few to compare.
func IsThin(count int64) bool { return count > 0 && count < EnoughToCompare }

// waitingPrompts holds a T for each counted prompt that no model has answered yet.
// There are several when the user queued them.
type waitingPrompts[T any] struct {
	list  []T
	tried bool // an attempt to answer them failed
}

// givenUp takes the prompts that e shows will get no answer: the user has left their
// branch, or written again after a failure.
func (w *waitingPrompts[T]) givenUp(e *work.Step) []T {
	if e.StartsTurn() && (w.tried || e.Jump) {
		return w.take()
	}
	return nil
}

// answered takes the prompts that a reply answers. Part of an answer that the user aborted is one.
func (w *waitingPrompts[T]) answered(reply *work.Step) []T {
	if reply.Stop == record.StopError || reply.Failed() && reply.Usage.Empty() {
		w.tried = true
		return nil
	}
	return w.take()
}

func (w *waitingPrompts[T]) take() []T {
	list := w.list
	*w = waitingPrompts[T]{}
	return list
}

// thinkingOf is the level in force for a charge. That of a sub-agent or a tool is not the session's.
func thinkingOf(e *work.Step, c *record.Charge) string {
	if c.Source == record.FromDelegated || c.Source == record.FromTools {
		return ""
	}
	return e.Setting.Thinking
}
