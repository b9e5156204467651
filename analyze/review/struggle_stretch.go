package review

import (
	"cmp"
	"slices"
)

const (
	// tackGap is the most requests from a command that was given up to the next way of trying, within a turn.
	tackGap = 7
	// fewestTacks is how many failures make a struggle of chains that are each too short to be one.
	fewestTacks = 8
)

// A stretch is chains of commands that follow one another with nothing seen to work between them.
// An agent that is stuck changes its tools, so its failures may have no word in common.
type stretch []*chain

// mayJoin is true of commands that were a struggle, or were given up.
func (c *chain) mayJoin() bool {
	return c.last().kind == CommandStruggle && (c.isStruggle() || c.fix == nil && !c.last().command().looks)
}

// latest is the chain that failed last.
func (s stretch) latest() *chain {
	return slices.MaxFunc(s, func(a, b *chain) int { return cmp.Compare(a.last().line, b.last().line) })
}

func (s stretch) takes(next *chain) bool {
	latest, a := s.latest(), next.first
	gap := a.at - latest.last().at
	if latest.fix != nil && latest.fix.line < a.line || gap > longGap {
		return false
	}
	related := func(b *attempt) bool {
		return a.sameFault(b) && next.failures > 1 || a.command().sharesProgram(b.command())
	}
	return gap <= tackGap && a.turn <= latest.last().turn ||
		!a.command().looks && slices.ContainsFunc(s, func(c *chain) bool { return slices.ContainsFunc(c.recent, related) })
}

// joined is one chain with the failures of all, or nil if they are no struggle.
func (s stretch) joined() *chain {
	latest := s.latest()
	all := &chain{first: s[0].first, recent: latest.recent, fix: latest.fix}
	for _, c := range s {
		all.failures += c.failures
		for key, f := range c.faults.All {
			sum := all.faults.At(key)
			if 2*f.count >= sum.count { // a straggler does not speak for the many
				sum.latest = f.latest
			}
			sum.count += f.count
		}
	}
	if all.failures < fewestTacks && !slices.ContainsFunc(s, (*chain).isStruggle) {
		return nil
	}
	return all
}

// joinClosed makes struggles of the closed chains of commands.
func (f *StruggleFinder) joinClosed() {
	slices.SortFunc(f.closed, func(a, b *chain) int { return cmp.Compare(a.first.line, b.first.line) })
	for rest := f.closed; len(rest) > 0; {
		n := 1
		for n < len(rest) && stretch(rest[max(n-mostChains, 0):n]).takes(rest[n]) {
			n++
		}
		if c := stretch(rest[:n]).joined(); c != nil {
			f.ended = append(f.ended, c.struggle(f.mask))
		}
		rest = rest[n:]
	}
	f.closed = nil
}
