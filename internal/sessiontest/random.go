package sessiontest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// Random builds a session of about the given number of steps, with jumps,
// compactions, edits, changes of model, level, prompt and tools, failed replies
// and calls, repeated call ids and, for every third seed, lost lines. A seed's
// shorter sessions are the beginnings of its longer ones.
func Random(seed uint64, steps int, start time.Time) (*Session, Truth) {
	g := &generator{s: New(fmt.Sprintf("%08x", seed), "/home/dev/app", start), rng: rand.New(rand.NewPCG(seed, 2))}
	g.changeModel()
	g.changeLevel()
	g.declare("rules", "read")
	g.turn()
	moves := []func(){
		g.turn, g.turn, g.turn, g.jump, g.jump, g.compact, g.edit, g.changeModel, g.changeLevel,
		g.changePrompt, g.changePrompt, g.abort, g.retry, g.interrupt, g.resume,
	}
	if seed%3 == 0 {
		moves = append(moves, g.loseLine)
	}
	for range steps {
		g.s.Wait(time.Second)
		pick(g, moves...)()
	}
	g.truth.End = g.leaf.view("")
	return g.s, g.truth
}

// A generator writes each entry twice: to the session, and as a node for the truth.
type generator struct {
	s       *Session
	rng     *rand.Rand
	nodes   []*node
	leaf    *node
	waiting []batch // replies left before any result came
	truth   Truth
}

// A batch is a reply and its calls, which start at index first of Truth.Calls.
type batch struct {
	reply *node
	calls []Call
	first int
}

func pick[T any](g *generator, from ...T) T { return from[g.rng.IntN(len(from))] }

func (g *generator) oneIn(n int) bool { return g.rng.IntN(n) == 0 }

func (g *generator) text() string { return strings.Repeat("word ", 20+g.rng.IntN(200)) }

// note records the meaning of the entry just written.
func (g *generator) note(id string, n node) {
	n.id, n.line, n.parent = id, len(g.s.entries)+1, g.leaf
	g.nodes, g.leaf = append(g.nodes, &n), &n
}

func (m Model) key() string { return m.Provider + "/" + m.ID }

func (g *generator) changeModel() {
	m := pick(g, Sonnet, Opus, Codex)
	g.note(g.s.Model(m), node{model: m.key()})
}

func (g *generator) changeLevel() {
	level := pick(g, "off", "low", "medium", "high")
	g.note(g.s.Thinking(level), node{level: level})
}

func (g *generator) changePrompt() {
	section, tool := pick(g, "rules", "docs", "style"), pick(g, "read", "bash", "mcp")
	if !g.oneIn(3) {
		g.declare(section, tool)
		return
	}
	id := g.s.System(System{Sections: []Section{{Name: section}}, Remove: []string{tool}})
	g.note(id, node{sections: map[string]int{section: 0}, tools: map[string]int{tool: 0}})
}

func (g *generator) declare(section, name string) {
	text, tool := Tagged(section, g.text()), Tool{name, g.text(), Object("type", "object")}
	id := g.s.System(System{Sections: []Section{text}, Tools: []Tool{tool}})
	g.note(id, node{sections: map[string]int{section: len(text.Text)}, tools: map[string]int{name: len(JSON(tool))}})
}

func (g *generator) ask() {
	text := g.text()
	g.note(g.s.User(text), node{role: "user", chars: len(text)})
}

// reply bills r for what the truth says was sent, unless it has no content.
func (g *generator) reply(r Reply) batch {
	_, chars := r.content()
	model := g.s.model
	if chars > 0 {
		v := g.leaf.view(model.key())
		input := v.PromptChars()
		for _, m := range v.Messages {
			input += m.Chars
		}
		r.Usage = model.Price(tokens(input), tokens(chars), 0, 0)
		g.truth.Requests = append(g.truth.Requests, v)
	} else if r.Stop != "" {
		g.truth.FailedRequests++
	}
	g.note(g.s.Reply(r), node{
		role: "assistant", model: model.key(), failed: r.Stop != "",
		chars: chars - len(r.Thinking), thinkingChars: len(r.Thinking),
	})
	b := batch{g.leaf, r.Calls, len(g.truth.Calls)}
	for _, call := range r.Calls {
		g.truth.Calls = append(g.truth.Calls, TrueCall{Tool: call.Name, Asked: g.s.Now()})
	}
	return b
}

// draft is a reply with n calls. Every reply numbers its calls from 0, as some providers do.
func (g *generator) draft(n int) Reply {
	r := Reply{Text: g.text()}
	if g.oneIn(2) {
		r.Thinking = g.text()
	}
	for i := range n {
		call := Call{ID: fmt.Sprint("call_", i), Name: pick(g, "read", "bash", "mcp")}
		if call.Name == "mcp" {
			call.Args = Object("server", "docs", "tool", "search")
		}
		r.Calls = append(r.Calls, call)
	}
	return r
}

func (g *generator) answer(b batch) {
	for i, call := range b.calls {
		c := &g.truth.Calls[b.first+i]
		c.Failed, c.Duration = g.oneIn(3), time.Duration(100+b.first+i)*time.Millisecond
		r := Result{Text: g.text(), Duration: c.Duration}
		switch {
		case call.Name != "mcp":
			r.IsError = c.Failed
		case c.Failed:
			r.Details = Object("mode", "call", "server", "docs", "error", "tool_error")
		default:
			r.Details = Object("mode", "call", "server", "docs", "tool", "search")
		}
		g.note(g.s.Result(call, r), node{role: "toolResult", chars: len(r.Text)})
		c.ResultLine = g.leaf.line
	}
}

func (g *generator) turn() {
	g.ask()
	for range g.rng.IntN(3) {
		g.answer(g.reply(g.draft(1 + g.rng.IntN(2))))
	}
	g.reply(g.draft(0))
}

func (g *generator) abort() {
	g.ask()
	r := g.draft(g.rng.IntN(2))
	r.Stop = "aborted"
	g.reply(r)
}

// retry fails a request, with or without some output, and sends it again.
func (g *generator) retry() {
	g.ask()
	r := Reply{Stop: "error", Error: "overloaded"}
	if g.oneIn(2) {
		r.Text = g.text()
	}
	g.reply(r)
	g.truth.ProviderErrors++
	g.reply(g.draft(0))
}

// interrupt leaves a branch whose calls have no result yet.
func (g *generator) interrupt() {
	g.ask()
	g.waiting = append(g.waiting, g.reply(g.draft(1+g.rng.IntN(2))))
	g.jump()
}

// resume returns to the oldest such branch, and answers its calls.
func (g *generator) resume() {
	if len(g.waiting) == 0 {
		return
	}
	b := g.waiting[0]
	g.waiting = g.waiting[1:]
	g.moveTo(b.reply)
	g.answer(b)
}

// moveTo keeps the model, so the next reply can change it with no entry to say so.
func (g *generator) moveTo(n *node) {
	g.s.BranchTo(n.id)
	g.leaf, g.s.thinking = n, n.view("").Thinking
}

func (g *generator) jump() {
	to := pick(g, g.nodes...)
	if g.oneIn(3) {
		text := g.text()
		g.truth.Summaries++
		id := g.s.BranchSummary(to.id, Summary{Text: text})
		g.leaf, g.s.thinking = to, to.view("").Thinking
		g.note(id, node{role: "summary", chars: len(text)})
		return
	}
	g.moveTo(to)
	g.ask()
}

// inContext picks a live message with one of the roles, or nil.
func (g *generator) inContext(roles ...string) *node {
	found := slices.DeleteFunc(g.leaf.live(), func(n *node) bool { return !slices.Contains(roles, n.role) })
	if len(found) == 0 {
		return nil
	}
	return pick(g, found...)
}

func (g *generator) compact() {
	text, firstKept := g.text(), ""
	n := node{role: "summary", chars: len(text), compacts: true}
	if kept := g.inContext("user"); kept != nil && !g.oneIn(4) {
		n.firstKept, firstKept = kept, kept.id
	}
	g.truth.Summaries++
	g.note(g.s.Compact(firstKept, Summary{Text: text}), n)
}

func (g *generator) edit() {
	target := g.inContext("user", "toolResult")
	if target == nil {
		return
	}
	text := pick(g, "", g.text())
	g.note(g.s.Edit(target.id, text), node{target: target, chars: len(text)})
	g.truth.EditLines = append(g.truth.EditLines, g.leaf.line)
}

// loseLine goes on from an entry that is not in the file.
func (g *generator) loseLine() {
	g.s.Custom("lost", nil)
	g.s.entries = g.s.entries[:len(g.s.entries)-1]
	g.s.leaf.parent, g.s.thinking, g.leaf = nil, "", nil
	g.turn()
}
