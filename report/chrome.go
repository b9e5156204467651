package report

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"piscope/analyze/timeline"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/render"
)

// A track is a group of lanes. Tracks are shown in this order.
type track int

const (
	runTrack track = iota
	turnTrack
	requestTrack
	toolTrack
	eventTrack
)

var trackNames = [...]string{"Runs", "Loop turns", "Requests", "Tool calls", "Events"}

// A chromeEvent is a record of the trace-event format. Times are in µs.
type chromeEvent struct {
	Name     string     `json:"name"`
	Category string     `json:"cat,omitzero"`
	Phase    string     `json:"ph"`
	Time     int64      `json:"ts"`
	Duration *int64     `json:"dur,omitzero"`
	Scope    string     `json:"s,omitzero"`
	Process  int        `json:"pid"`
	Lane     int        `json:"tid"`
	Args     chromeArgs `json:"args"`
}

type chromeArgs struct {
	Name       string   `json:"name,omitzero"` // of a process or lane
	Event      int      `json:"event,omitzero"`
	Line       int      `json:"line,omitzero"`
	Summary    string   `json:"summary,omitzero"`
	Tool       string   `json:"tool,omitzero"`
	CallID     string   `json:"callId,omitzero"`
	ParentCall string   `json:"parentCallId,omitzero"`
	Origin     string   `json:"origin,omitzero"`
	Tokens     *int64   `json:"tokens,omitzero"`
	Duration   *float64 `json:"durationMs,omitzero"`
	IsError    bool     `json:"isError,omitzero"`
	AtMost     bool     `json:"durationIsUpperBound,omitzero"`
}

// A ChromeTrace collects events for a file that Perfetto opens.
type ChromeTrace struct {
	Title string
	// Summaries adds each event's summary, which in a trace can quote the conversation.
	Summaries bool
	// Untimed counts the events left out for having no time.
	Untimed int

	tracks [len(trackNames)][]chromeEvent
}

// Add takes the next event. Deltas are left out.
func (c *ChromeTrace) Add(v *timeline.Event) {
	if v.Delta != "" || v.Type == "message_update" {
		return
	}
	e := chromeEvent{Name: v.Type, Category: v.Category, Args: chromeArgs{
		Event: v.Number, Line: v.Line, Tool: v.Tool, CallID: v.CallID, ParentCall: v.ParentCallID,
		Origin: v.Origin, Tokens: v.Tokens, IsError: v.IsError, AtMost: v.AtMost,
	}}
	if c.Summaries {
		e.Args.Summary = v.Summary
	}
	on, length := eventTrack, int64(0)
	switch {
	case v.Start != nil && v.Duration != nil:
		length = micros(*v.Duration)
		on, e.Name = spanName(v)
		e.Phase, e.Time, e.Duration = "X", micros(float64(*v.Start)), new(length)
	case v.Time != nil:
		e.Phase, e.Scope, e.Time, e.Args.Duration = "i", "t", micros(float64(*v.Time)), v.Duration
	default:
		c.Untimed++
		return
	}
	c.tracks[on] = append(c.tracks[on], e)
	// What a user does between runs, perhaps hours later, must not stretch the last one.
	betweenRuns := v.Category == record.SessionEvents || v.Type == "user_bash" || v.Type == "system_prompt"
	if v.Run == nil || betweenRuns {
		return
	}
	c.stretch(runTrack, "run", fmt.Sprintf("Run %d", *v.Run), e.Time, e.Time+length)
	if v.Turn != nil {
		c.stretch(turnTrack, "turn", fmt.Sprintf("Run %d · loop turn %d", *v.Run, *v.Turn), e.Time, e.Time+length)
	}
}

// micros converts ms, within bounds that keep sums of damaged figures from overflowing.
func micros(ms float64) int64 { return int64(math.Round(min(max(ms, 0), 1e15) * 1000)) }

func spanName(v *timeline.Event) (track, string) {
	if v.Span == timeline.RequestSpan {
		return requestTrack, "request"
	}
	name := cmp.Or(v.Tool, "unknown tool")
	if v.AtMost {
		name += " (≤ its batch)"
	}
	return toolTrack, name
}

// stretch makes a track's last span cover an interval, after starting a new one
// if that has another name.
func (c *ChromeTrace) stretch(on track, category, name string, from, to int64) {
	spans := c.tracks[on]
	if len(spans) == 0 || spans[len(spans)-1].Name != name {
		c.tracks[on] = append(spans, chromeEvent{Name: name, Category: category, Phase: "X", Time: from, Duration: new(to - from)})
		return
	}
	last := &spans[len(spans)-1]
	to = max(to, last.Time+*last.Duration)
	last.Time = min(last.Time, from)
	*last.Duration = to - last.Time
}

// layOut returns the records of the file: the names, then each track by time.
func (c *ChromeTrace) layOut() []chromeEvent {
	records := []chromeEvent{{Name: "process_name", Phase: "M", Args: chromeArgs{Name: c.Title}}}
	first := 2 // a lane numbered as its process would be taken for the main thread
	for on, events := range c.tracks {
		lanes := assignLanes(events, first)
		for i := range lanes {
			name := trackNames[on]
			if lanes > 1 {
				name = fmt.Sprintf("%s %d", name, i+1)
			}
			records = append(records, chromeEvent{Name: "thread_name", Phase: "M", Lane: first + i, Args: chromeArgs{Name: name}})
		}
		first += lanes
	}
	return append(records, slices.Concat(c.tracks[:]...)...)
}

// assignLanes puts each event on the first lane that is free when it starts, and
// returns how many that takes. A viewer drops spans that partly overlap on a
// lane, and would show one that lies within another as its child.
func assignLanes(events []chromeEvent, first int) int {
	slices.SortStableFunc(events, func(a, b chromeEvent) int { return cmp.Compare(a.Time, b.Time) })
	var ends []int64
	for i := range events {
		e := &events[i]
		lane := slices.IndexFunc(ends, func(end int64) bool { return end <= e.Time })
		if lane < 0 {
			lane, ends = len(ends), append(ends, 0)
		}
		e.Lane, ends[lane] = first+lane, e.Time
		if e.Duration != nil {
			ends[lane] += *e.Duration
		}
	}
	return len(ends)
}

// Write writes the trace, masked, with one record a line.
func (c *ChromeTrace) Write(w io.Writer, r *redact.Redactor) error {
	out := bufio.NewWriter(w) // keeps its first error for Flush
	before := `{"displayTimeUnit":"ms","traceEvents":[`
	for _, e := range c.layOut() {
		e.Process = 1
		line, err := render.JSONLine(e, r)
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintf(out, "%s\n%s", before, bytes.TrimSuffix(line, []byte{'\n'}))
		before = ","
	}
	_, _ = out.WriteString("\n]}\n")
	return out.Flush()
}
