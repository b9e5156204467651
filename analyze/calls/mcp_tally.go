package calls

import (
	"math"

	"piscope/analyze"
)

// clockSlack, in ms, covers the rounding of a duration or of a window.
const clockSlack = 1

// An overlap sums up calls that all ran within one window.
type overlap struct {
	total   float64
	long    int  // calls longer than half the window, which all span its middle
	suspect bool // a call outlasts the window, so the clocks disagree
}

func (o *overlap) add(duration, window float64) {
	duration, window = max(duration-clockSlack, 0), window+clockSlack
	o.total += duration
	o.suspect = o.suspect || duration > window
	if duration > window/2 {
		o.long++
	}
}

// atLeast is how many of the calls must have been running at one moment.
func (o *overlap) atLeast(window float64) int {
	if o.suspect {
		return 0
	}
	return max(o.long, int(math.Ceil(o.total/(window+clockSlack))))
}

// A mcpTally sums up the calls of a tool, a server or everything.
type mcpTally struct {
	callTally
	overlaps analyze.Table[int, overlap] // by window
	// proxied calls were passed on by a tool, and scripted ones by an extension's script.
	proxied, scripted int64
}

func (t *mcpTally) count(c *mcpCall, windows []float64) {
	t.add(c.Outcome)
	if c.window != noWindow {
		t.overlaps.At(c.window).add(c.Duration, windows[c.window])
	}
	switch route := c.target; {
	case route.proxied && c.Nested && route.name == route.said.Tool:
		t.scripted++
	case route.proxied:
		t.proxied++
	}
}

// concurrency is nil unless some calls provably overlapped.
func (t *mcpTally) concurrency(windows []float64) *int {
	most := 0
	for i, o := range t.overlaps.All {
		most = max(most, o.atLeast(windows[i]))
	}
	if most < 2 {
		return nil
	}
	return &most
}
