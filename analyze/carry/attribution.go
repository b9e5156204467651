package carry

import (
	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// The names under Unattributed.
const (
	unrecordedPrompt = "prompt and tools, not recorded"
	lostStart        = "prompt, tools and conversation cut off"
	unexplainedSize  = "growth that no entry explains"
	unsplitCost      = "cost with no breakdown"
	untracedContext  = "context rearranged too often to trace"
	countedTwice     = "cached tokens counted again as input"
)

// A source is what kind of content a piece is.
type source struct {
	analyze.Origin
	audience branch.Audience
}

// A Carried is one piece of content and what it cost to send it again and
// again, or the cost of a request that sent no such piece. It is valid only during
// the function that receives it.
type Carried struct {
	Session *record.Session
	Line    int
	Kind    analyze.ItemKind
	// Name is the tool, section, file, skill or model. Subject is a call's path
	// or command: mask it before showing it.
	Name, Subject string
	// Tokens is its size, anchored on the provider's counts, and Sent the tokens
	// that all its Requests took together.
	Tokens, Sent float64
	Requests     int
	// Estimate is for those of its tokens that have no recorded price, at list prices.
	Cost, Estimate analyze.Dollars
	// Pruned marks a result that was most likely left out of later requests.
	Pruned bool
	// Direct marks the cost of a request itself, such as its output.
	Direct bool
	// Model is the provider/model that was charged. Only a Direct cost has one.
	Model string
}

// Attribution traces each charge to the content that caused it. It hands a
// session's pieces to its receivers when the session ends, and their costs add
// up to the ledger's total.
type Attribution struct {
	// PathsOnly keeps no subject but paths, and ReadsOnly none but those of reads.
	PathsOnly, ReadsOnly bool

	redactor  *redact.Redactor
	receivers []func(*Carried)
	growth    growth
	carried   Carried

	// Of the current session:
	context sizedContext
	path    placer
	sources []source
	index   map[source]int32
	prompts map[*branch.PromptVersion]*carriedPrompt // nil is the lack of one
	placed  *carriedPrompt                           // the one that the context has
	// cutOff is set from an entry whose parent is missing until the next request.
	cutOff bool
	// subjects holds paths and commands, after an empty one. Each may be unmasked, but is
	// never cut without being masked first. callSubjects finds one by its call's Number.
	subjects     []string
	callSubjects []int32
	Measures
}

// NewAttribution returns an accumulator that feeds the receivers.
func NewAttribution(r *redact.Redactor, receivers ...func(*Carried)) *Attribution {
	a := &Attribution{redactor: r, receivers: receivers, index: make(map[source]int32)}
	a.reset()
	return a
}

func (a *Attribution) reset() {
	a.path.reset()
	a.context = sizedContext{prompt: a.context.prompt, messages: a.context.messages, scale: 1}
	a.sources, a.cutOff = a.sources[:0], false
	clear(a.index)
	a.subjects, a.callSubjects = append(a.subjects[:0], ""), append(a.callSubjects[:0], 0)
	a.placed, a.Measures = new(carriedPrompt), Measures{}
	a.prompts = map[*branch.PromptVersion]*carriedPrompt{nil: a.placed}
}

// keepSubject returns the position in subjects. It keeps a short one as it is, since
// few are ever shown and masking all would be slow.
func (a *Attribution) keepSubject(e *work.Step, text string) int32 {
	if text == "" || a.PathsOnly && analyze.OnlyPath(text) == "" {
		return 0
	}
	if len(text) > 4*analyze.SubjectLength && record.Units(text) > 4*analyze.SubjectLength {
		text = analyze.SubjectLabel(a.redactor, e.Session.Cwd, text)
	}
	a.subjects = append(a.subjects, text)
	return int32(len(a.subjects) - 1)
}

// Needs asks for calls, the prompt, the context and what was pruned from it.
func (*Attribution) Needs() work.Parts { return work.Calls | work.Prompts | work.Contexts | work.Pasts }

// Add follows one entry.
func (a *Attribution) Add(e *work.Step) {
	if e.Repeat {
		return
	}
	a.Untraced, a.FileRead = a.Untraced || e.Context == nil || e.Context.Overworked(a.path.work), ""
	if a.Untraced {
		for i := range e.Charges {
			a.charge(e, &e.Charges[i])
		}
		return
	}
	for i := range e.Calls {
		var subject int32
		if c := &e.Calls[i]; !a.ReadsOnly || c.Action == record.Read {
			subject = a.keepSubject(e, c.Subject())
		}
		a.callSubjects = append(a.callSubjects, subject)
	}
	a.cutOff = a.cutOff || e.Orphan
	a.path.stable = min(a.path.stable, e.Context.Unchanged())
	if e.Jump {
		a.followJump(e.Context)
	}
	if e.Prompt != nil {
		a.cutPrompt(e)
	}
	if e.SentContext() {
		a.send(e)
	}
	for i := range e.Charges {
		a.charge(e, &e.Charges[i])
	}
	first := a.path.pieces.Len
	if from, subject, ok := a.originOf(e); ok {
		a.addPieces(e, from, subject)
	}
	a.path.own(e, first)
}

// originOf reports false for an entry that adds nothing to later requests.
func (a *Attribution) originOf(e *work.Step) (from analyze.Origin, subject int32, ok bool) {
	if e.Kind == record.ContextEdit && e.Target != record.NoEntry {
		target := a.path.spans.At(e.Target)
		if target.count == 0 {
			return from, 0, false
		}
		p := a.path.pieces.At(target.first)
		if from = a.sources[p.source].Origin; from.Kind == analyze.Thinking || from.Kind == analyze.CallArguments {
			return analyze.Origin{Kind: analyze.ReplyText}, 0, true
		}
		return from, p.subject, true
	}
	if e.Call != nil {
		subject = a.callSubjects[e.Call.Number]
	} else if e.Role == record.UserBash {
		subject = a.keepSubject(e, e.Blocks[0].Text.String())
	}
	from, ok = branch.OriginOf(e.Entry)
	return from, subject, ok && branch.Sent(e.Entry)
}

func (a *Attribution) addPieces(e *work.Step, from analyze.Origin, subject int32) {
	units := float64(analyze.BlocksUnits(e.Blocks))
	output := float64(e.Usage.Output)
	if e.Role != record.Assistant || output < units/4*0.5 { // too small to be this reply's
		output = 0
	}
	if visible := units/4*3 + 50; output > visible { // reasoning that the provider keeps to itself
		a.newPiece(source{Origin: analyze.Origin{Kind: analyze.Thinking}, audience: branch.AudienceOf(analyze.Thinking, e.Model)}, e.Line, 0).output = float32(output - visible)
		output = visible
	}
	calls := 0
	for i := range e.Blocks {
		b := &e.Blocks[i]
		o, size := from.Of(b), float64(analyze.BlockUnits(b))
		own := subject
		if b.Kind == record.CallBlock && calls < len(e.Calls) {
			own = a.callSubjects[e.Calls[calls].Number]
			calls++
		}
		if size == 0 {
			continue
		}
		p := a.newPiece(source{o, branch.AudienceOf(o.Kind, e.Model)}, e.Line, size/4)
		p.subject = own
		p.output = float32(output * size / units)
		fileText := e.Call != nil && e.Call.Action == record.Read && b.Kind == record.TextBlock && !e.CallFailed()
		if fileText && subject != 0 { // a metadata export has no path
			a.FileRead = a.subjects[subject]
		}
	}
}

func (a *Attribution) newPiece(from source, line int, estimate float64) *piece {
	at, ok := a.index[from]
	if !ok {
		at = int32(len(a.sources))
		a.index[from], a.sources = at, append(a.sources, from)
	}
	return a.path.pieces.Add(piece{source: at, line: int32(line), estimate: float32(estimate)})
}

// send sizes the context of the request that e answers.
func (a *Attribution) send(e *work.Step) {
	c, tokens, version := &a.context, float64(e.Usage.Sent()), e.InForce
	a.placePrompt(a.prompts[version])
	a.place(e.Context, e.Model)
	if e.Pruned > 0 {
		a.prune(e)
	}
	c.growth(&a.growth)
	first := c.model == ""
	a.Unexplained, a.Offered = 0, a.placed.servers
	if rest := c.measure(&a.growth, tokens, e.Model, version != nil); rest > 0 {
		switch {
		case a.cutOff:
			a.Unexplained = rest
			c.messages.push(a.unexplained(lostStart, e.Line, rest))
		case first && version == nil:
			p := a.unexplained(unrecordedPrompt, e.Line, rest)
			a.placed.pieces = append(a.placed.pieces, p)
			c.prompt.push(p)
		default:
			a.Unexplained = rest
			c.messages.push(a.unexplained(unexplainedSize, e.Line, rest))
		}
	}
	a.cutOff = false
	c.settle(&a.growth, tokens)
	c.latest, c.earlier = int32(e.Line), c.latest
	a.Prompt = c.prompt.size() * c.scale
}

func (a *Attribution) unexplained(name string, line int, tokens float64) *piece {
	p := a.newPiece(source{Origin: analyze.Origin{Kind: analyze.Unattributed, Name: name}}, line, 0)
	p.measured, p.size, p.sized = float32(tokens), float32(tokens), true
	return p
}

func (a *Attribution) emit(c Carried) {
	a.carried = c
	for _, receive := range a.receivers {
		receive(&a.carried)
	}
}

// End hands over every piece that a counted request carried.
func (a *Attribution) End(s *record.Session) {
	a.context.prompt.truncate(0, a.context.scale)
	a.context.messages.truncate(0, a.context.scale)
	a.Flush(s)
	a.reset()
}

// Flush hands over what the pieces have cost since the last Flush, and leaves the context
// as it is. It lets a caller split a session by time, at the price of a walk over its pieces.
func (a *Attribution) Flush(s *record.Session) {
	a.context.prompt.collect(0)
	a.context.messages.collect(0)
	for i := range a.path.pieces.Len {
		if p := a.path.pieces.At(i); p.requests > 0 && p.tokens > 0 {
			from := &a.sources[p.source]
			a.emit(Carried{
				Session: s, Line: int(p.line), Kind: from.Kind, Name: from.Name, Subject: a.subjects[p.subject],
				Tokens: float64(p.measured), Sent: float64(p.tokens), Requests: int(p.requests), Pruned: p.pruned,
				Cost: analyze.Dollars(max(p.dollars[Recorded], 0)), Estimate: analyze.Dollars(max(p.dollars[Estimated], 0)),
			})
			p.dollars, p.tokens, p.requests = Amounts{}, 0, 0
		}
	}
}
