package carry

import (
	"piscope/analyze/work"
	"piscope/internal/record"
)

// usualGrowth stands in for a session's own ratio of tokens to chars/4 until it has one.
const usualGrowth = 1.3

// A sizedContext is the context of the next request, sized by the provider's counts.
type sizedContext struct {
	prompt, messages stack
	// scale turns nominal tokens into real ones. A prompt that shrinks, or
	// another model's tokenizer, changes it rather than every size.
	scale float64
	model string
	// The lines of the latest reply to a request, and of the one before it.
	latest, earlier int32
	// The sums so far of growth that was believed, and of its estimate.
	grown, estimated float64
}

// growth is what has joined the context since the last request.
type growth struct {
	pieces []*piece // those with no size yet
	// estimate covers all of them; replyEstimate and output those from replies.
	estimate, replyEstimate, output float64
	// returned is the size of pieces that are back after an edit or a jump.
	returned float64
}

func (c *sizedContext) growth(g *growth) {
	*g = growth{pieces: g.pieces[:0]}
	for _, fresh := range [][]slot{c.prompt.fresh(), c.messages.fresh()} {
		for _, s := range fresh {
			p := s.piece
			if p.sized {
				g.returned += float64(p.size)
				continue
			}
			g.pieces, g.estimate = append(g.pieces, p), g.estimate+float64(p.estimate)
			if p.output > 0 {
				g.replyEstimate, g.output = g.replyEstimate+float64(p.estimate), g.output+float64(p.output)
			}
		}
	}
}

// measure sizes the new pieces for a request of so many tokens, and returns
// what is left over that no piece explains.
func (c *sizedContext) measure(g *growth, tokens float64, model string, promptKnown bool) (unexplained float64) {
	held := (c.prompt.size()+c.messages.size())*c.scale + g.returned
	grown := tokens - held
	sameCounter := model == c.model || held == 0
	c.model = model
	plausible := grown >= work.LeastGrowth*g.estimate && grown <= work.MostGrowth*g.estimate+g.output+work.Framing
	// With no prompt on record, the first request's growth includes the prompt.
	onlyEntries := held > 0 || promptKnown
	believed := sameCounter && plausible && onlyEntries
	smallStart := held == 0 && grown <= c.usual()*g.estimate
	if g.estimate > 0 && (believed || smallStart) {
		g.share(grown)
		c.grown, c.estimated = c.grown+grown, c.estimated+g.estimate
		return 0
	}
	added := min(c.usual()*g.estimate, tokens)
	if sameCounter && grown > added {
		g.share(added)
		return grown - added
	}
	// The old content has changed size, and settle will scale it to fit. The new
	// content is scaled with it, so it is sized in the old content's terms.
	g.share(added * held / max(tokens-added, 1))
	return 0
}

func (c *sizedContext) usual() float64 {
	const trusted = 1000 // estimated tokens
	return (c.grown + usualGrowth*trusted) / (c.estimated + trusted)
}

// share splits tokens among the new pieces. A reply is as large as its measured
// output if that leaves the others a believable share; the rest goes by estimate.
func (g *growth) share(tokens float64) {
	others := g.estimate - g.replyEstimate
	anchored := g.output > 0 && others > 0 && tokens-g.output >= work.LeastGrowth*others
	for _, p := range g.pieces {
		switch {
		case anchored && p.output > 0:
			p.size = p.output
		case anchored:
			p.size = float32((tokens - g.output) * float64(p.estimate) / others)
		case g.estimate > 0:
			p.size = float32(tokens * float64(p.estimate) / g.estimate)
		}
		p.measured, p.sized = p.size, true
	}
}

// settle makes the context add up to the request's size.
func (c *sizedContext) settle(g *growth, tokens float64) {
	before := c.scale
	c.prompt.settle(c.scale)
	c.messages.settle(c.scale)
	if nominal := c.prompt.size() + c.messages.size(); nominal > 0 {
		c.scale = tokens / nominal
	}
	for _, p := range g.pieces {
		p.measured *= float32(c.scale / before)
	}
	const drift = 1e6 // beyond it, sums of nominal tokens would lose precision
	if c.scale < 1/drift || c.scale > drift {
		c.prompt.rescale(c.scale)
		c.messages.rescale(c.scale)
		c.scale = 1
	}
}

// rescale charges what is owed, and makes nominal tokens real ones.
func (s *stack) rescale(scale float64) {
	slots := s.slots
	s.truncate(0, scale)
	for _, slot := range slots {
		s.push(slot.piece)
	}
	s.settle(1)
}

// charge spreads one request's cost over the context: what was read from the
// cache is its prefix, and the rest was paid for in full.
func (c *sizedContext) charge(u *record.Usage, in Lane, readDollars, paidDollars float64) {
	read, paid := float64(u.CacheRead), float64(u.Input+u.CacheWrite)
	if read == 0 || paid == 0 {
		rate := (readDollars + paidDollars) / (read + paid) * c.scale
		c.prompt.send(in, rate, c.scale)
		c.messages.send(in, rate, c.scale)
		return
	}
	readRate, paidRate := readDollars/read*c.scale, paidDollars/paid*c.scale
	c.prompt.send(in, paidRate, c.scale)
	c.messages.send(in, paidRate, c.scale)
	c.prompt.adjust(in, read/c.scale, readRate-paidRate)
	c.messages.adjust(in, read/c.scale-c.prompt.size(), readRate-paidRate)
}
