package sessiontest

import (
	"maps"
	"slices"
	"time"
)

// Truth is what Pi's rules say about a [Random] session. It is worked out in
// the plainest way, by walking to the root for every question.
type Truth struct {
	End      View       // at the last entry
	Requests []View     // what each billed reply was sent, in file order
	Calls    []TrueCall // on every branch, in file order
	// ProviderErrors counts the replies that ended in an error.
	ProviderErrors int
	// FailedRequests counts the replies that failed with no tokens.
	FailedRequests, Summaries int
	EditLines                 []int
}

// A View is what Pi would send after the entry on Line.
type View struct {
	Line            int
	Model, Thinking string         // "" if the branch names none
	Sections, Tools map[string]int // characters, by name
	Messages        []Sent
}

// Sent is a message in a [View]. Chars leaves out thinking that is not sent.
type Sent struct {
	Line, Chars   int
	Role          string // "summary" for a compaction or a branch summary
	ThinkingChars int    // the part of Chars that is thinking
	Edited        bool
}

// A TrueCall is a tool call and what became of it. No two have the same Duration.
type TrueCall struct {
	Tool       string
	Asked      time.Time // when its reply ended
	ResultLine int       // 0 if it has no result
	Duration   time.Duration
	Failed     bool
}

// PromptChars is the size of the prompt and the tools.
func (v View) PromptChars() int {
	n := 0
	for _, sizes := range []map[string]int{v.Sections, v.Tools} {
		for _, chars := range sizes {
			n += chars
		}
	}
	return n
}

// A node is what one entry means. A field is zero if the entry has no bearing on it.
type node struct {
	id     string
	line   int
	parent *node // nil at a root, and after a lost line

	role                 string
	chars, thinkingChars int
	failed               bool // a reply that is never sent again
	model, level         string
	sections, tools      map[string]int // a size of 0 removes
	compacts             bool
	firstKept            *node // nil keeps nothing
	target               *node // of an edit, whose size becomes chars; 0 drops it
}

func (n *node) path() []*node {
	var path []*node
	for ; n != nil; n = n.parent {
		path = append(path, n)
	}
	slices.Reverse(path)
	return path
}

// live lists the entries that the last compaction left, that one first.
func (n *node) live() []*node {
	path := n.path()
	for i, c := range slices.Backward(path) {
		if !c.compacts {
			continue
		}
		from := i
		if c.firstKept != nil {
			from = slices.Index(path, c.firstKept)
		}
		kept := slices.DeleteFunc(path[from:], func(e *node) bool { return e.compacts })
		return append([]*node{c}, kept...)
	}
	return path
}

// view says what a request after n would send to model, or with "" to the branch's own.
func (n *node) view(model string) View {
	v := View{Line: n.line, Sections: map[string]int{}, Tools: map[string]int{}}
	for _, e := range n.path() {
		if e.model != "" {
			v.Model = e.model
		}
		if e.level != "" {
			v.Thinking = e.level
		}
		maps.Copy(v.Sections, e.sections)
		maps.Copy(v.Tools, e.tools)
	}
	removed := func(_ string, chars int) bool { return chars == 0 }
	maps.DeleteFunc(v.Sections, removed)
	maps.DeleteFunc(v.Tools, removed)
	if model != "" {
		v.Model = model
	}
	v.Messages = sent(n.live(), v.Model)
	return v
}

func sent(live []*node, model string) []Sent {
	edits := map[*node]*node{}
	for _, e := range live {
		if e.target != nil {
			edits[e.target] = e
		}
	}
	var messages []Sent
	for _, e := range live {
		m := Sent{Line: e.line, Role: e.role, Chars: e.chars}
		if e.model == model {
			m.ThinkingChars = e.thinkingChars
			m.Chars += e.thinkingChars
		}
		if edit := edits[e]; edit != nil {
			m.Chars, m.Edited = edit.chars, true
		}
		if e.role != "" && !e.failed && m.Chars > 0 {
			messages = append(messages, m)
		}
	}
	return messages
}
