package spend

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// A Standing is a status and the reason for it.
type Standing struct {
	Status *record.Status `json:"status"`
	Reason *string        `json:"statusReason"`
}

// A Clock tells unfinished work that may still be going on from work that was left.
type Clock struct {
	Now        int64 // ms; 0 leaves the status of unfinished work unknown
	StaleAfter time.Duration
}

// An ending is how a conversation stands after its latest message. Its status is
// Active for anything unfinished, and empty before the first message.
type ending struct {
	status record.Status
	reason string
}

// follow moves past e. Only prompts, replies and tool results start or end a run.
func (end *ending) follow(e *work.Step) {
	switch e.Role {
	case record.User:
		*end = ending{record.Active, "a prompt has no reply"}
	case record.Assistant:
		*end = replyEnding(e)
	case record.ToolResult:
		// Closing the calls of a broken reply does not resume the run.
		if end.status != record.Aborted && end.status != record.Failed {
			*end = ending{record.Active, "a tool result has no reply"}
		}
	}
}

func replyEnding(e *work.Step) ending {
	switch {
	case e.Stop == record.StopError:
		return ending{record.Failed, "the last reply ended in an error"}
	case e.Stop == record.StopAborted:
		return ending{record.Aborted, "the last reply was aborted"}
	case e.Stop == record.StopToolUse || slices.ContainsFunc(e.Blocks, func(b record.Block) bool { return b.Kind == record.CallBlock }):
		return ending{record.Active, "a tool call has no result"}
	case e.Stop == "length":
		return ending{record.Failed, "the last reply hit the output limit"}
	case e.Stop == "pending" || e.Stop == "deferred":
		return ending{record.Active, "the last reply is " + e.Stop}
	}
	return ending{record.Completed, "the last reply finished"}
}

// reportedEnding is how a run ended according to the result that reports it.
func reportedEnding(run *record.AgentRun) ending {
	if run.Status == "" {
		return ending{record.Active, "its parent recorded no end"}
	}
	return ending{run.Status, "its parent recorded: " + cmp.Or(run.Reason, string(run.Status))}
}

// standing is that of work that was last written at the given time.
func (c Clock) standing(end ending, written int64) Standing {
	status, reason := end.status, cmp.Or(end.reason, "no conversation yet")
	switch {
	case status != record.Active:
	case c.Now == 0 || written == 0:
		status = ""
	case c.Now-written > c.StaleAfter.Milliseconds():
		status, reason = record.Stale, reason+"; silent for over "+ageText(c.StaleAfter)
	default:
		reason += "; written within " + ageText(c.StaleAfter)
	}
	return Standing{analyze.Known(status), &reason}
}

// ageText is "10m" rather than "10m0s".
func ageText(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

func observed(r *record.Runtime) Standing {
	return Standing{analyze.Known(r.Status), new("the observer reported: " + cmp.Or(r.Reason, string(r.Status), "no status"))}
}

// NoParent is the AgentFilter.Parent that chooses what names no parent.
const NoParent = "none"

// An AgentFilter chooses sessions, runs and runtimes. An empty field chooses all.
type AgentFilter struct {
	Statuses []record.Status
	// Parent is a prefix of the parent's session or runtime id, or NoParent.
	Parent           string
	Origin, Launcher string
}

// Narrows reports whether any field is set.
func (f *AgentFilter) Narrows() bool {
	return len(f.Statuses) > 0 || cmp.Or(f.Parent, f.Origin, f.Launcher) != ""
}

// Keeps reports whether g is in scope and matches every field that is set.
func (f *AgentFilter) Keeps(g *Agent) bool {
	status := len(f.Statuses) == 0 || slices.Contains(f.Statuses, analyze.OrZero(g.Status))
	origin := f.Origin == "" || strings.EqualFold(f.Origin, g.Origin)
	launcher := f.Launcher == "" || strings.EqualFold(f.Launcher, g.Launcher)
	return g.Listed && status && origin && launcher && f.keepsParent(g)
}

func (f *AgentFilter) keepsParent(g *Agent) bool {
	if f.Parent == NoParent {
		return g.Relation == RelationRoot
	}
	return strings.HasPrefix(g.ParentID, f.Parent) || g.Parent != nil && strings.HasPrefix(g.Parent.SessionID, f.Parent)
}
