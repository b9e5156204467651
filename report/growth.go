package report

import (
	"math"
	"strings"

	"piscope/analyze/window"
	"piscope/render"
)

// The plot, in terminal cells. With its axis it fits 60 columns.
const (
	growthWidth   = 50
	growthHeight  = 8
	growthAxis    = 7 // the width of a label of the size axis
	growthBarMost = 4
)

func addGrowth(v *render.View, file string, g *window.GrowthResult) {
	if len(g.Points) == 0 {
		v.Say(render.Plain, "No reply on this branch has measured the context.")
	} else {
		v.Add(growthChart(g), growthJumps(file, g.Jumps))
	}
}

// A growthBar is one or more consecutive requests.
type growthBar struct {
	peak      int64
	compacted bool
}

func growthBars(points []window.GrowthPoint) (bars []growthBar, peak int64) {
	bars = make([]growthBar, min(len(points), growthWidth))
	for i, p := range points {
		b := &bars[i*len(bars)/len(points)]
		b.peak, b.compacted = max(b.peak, p.Tokens), b.compacted || p.Compacted
		peak = max(peak, p.Tokens)
	}
	return bars, peak
}

func growthChart(g *window.GrowthResult) render.Lines {
	bars, peak := growthBars(g.Points)
	width := min(growthWidth/len(bars), growthBarMost)
	l := render.Lines{Heading: "Tokens in the context, by request"}
	axis := func(label, tick string) render.Cell {
		return render.Textf("%*s %s", growthAxis, label, tick).Tone(render.Dim)
	}
	for row := growthHeight; row > 0; row-- {
		lead := axis("", "│")
		if row%(growthHeight/2) == 0 { // a label gives the top of its row
			lead = axis(render.FormatTokens(peak/int64(growthHeight/row)), "┤")
		}
		l.Add(lead, render.Text(growthRow(bars, peak, row, width)).Tone(render.Accent))
	}
	base, compacted := []render.Cell{axis("0", "└")}, g.CompactedSince
	for _, b := range bars {
		rule := width
		if b.compacted {
			base, rule, compacted = append(base, render.Text("▲").Tone(render.Warn)), rule-1, true
		}
		base = append(base, render.Text(strings.Repeat("─", rule)).Tone(render.Dim))
	}
	if g.CompactedSince {
		base = append(base, render.Text("▲").Tone(render.Warn))
	}
	l.Add(base...)
	l.Add(axis("request", " "), render.Text(requestAxis(len(g.Points), len(bars), width)).Tone(render.Dim))
	if compacted {
		l.Add(axis("", " "), render.Text("▲").Tone(render.Warn), render.Text(" compaction").Tone(render.Dim))
	}
	if n := len(g.Points); n > len(bars) {
		l.Add(axis("", " "), render.Textf("a bar is the peak of up to %s", render.Plural(int64((n+len(bars)-1)/len(bars)), "request")).Tone(render.Dim))
	}
	return l
}

// growthRow draws one row of the bars, counted from 1 at the bottom.
func growthRow(bars []growthBar, peak int64, row, width int) string {
	const steps = 8
	glyphs := []rune(" ▁▂▃▄▅▆▇█")
	var text strings.Builder
	for _, b := range bars {
		height := max(1, int(math.Round(float64(b.peak)/float64(peak)*growthHeight*steps)))
		text.WriteString(strings.Repeat(string(glyphs[min(max(height-(row-1)*steps, 0), steps)]), width))
	}
	return text.String()
}

// requestAxis numbers the first request of every few bars, and the last request.
func requestAxis(requests, bars, width int) string {
	if requests == 1 {
		return "1"
	}
	last := render.FormatCount(int64(requests))
	end := bars*width - len(last)
	var text string
	for bar := 0; bar < bars; bar += max(10/width, 1) {
		label := render.FormatCount(int64((bar*requests+bars-1)/bars + 1))
		at := bar * width
		hasRoom := at > len(text) && at+len(label) < end
		if bar == 0 || hasRoom {
			text += render.Spaces(at-len(text)) + label
		}
	}
	return text + render.Spaces(end-len(text)) + last
}

func growthJumps(file string, jumps []window.GrowthJump) *render.Table {
	t := &render.Table{Heading: "Largest jumps", Columns: []render.Column{
		{Name: "Request"}, {Name: "Rise"}, {Name: "To", Drop: 1}, {Name: "Largest addition", Fit: render.CutEnd},
		{Name: "Its size", Drop: 2}, {Name: "Line"},
	}}
	for _, j := range jumps {
		what, size, line := render.Text("not recorded").Tone(render.Dim), render.Blank(), j.Line
		if item := j.Largest; item != nil {
			what, size, line = render.Text(itemText(*item)), render.Tokens(item.Tokens).Estimate(), item.Line
		}
		t.Add(render.Int(j.Request), render.Maybe(j.Change, render.Tokens), render.Tokens(j.Tokens), what, size, render.Int(line).To(render.Link{File: file, Line: line}))
	}
	return t
}

func growthCSV(g *window.GrowthResult) *render.Table {
	t := &render.Table{Columns: render.Keys("request line time model tokens change compacted")}
	for _, p := range g.Points {
		t.Add(render.Int(p.Request), render.Int(p.Line), render.Maybe(p.Time, render.Time), optional(p.Model), render.Tokens(p.Tokens), render.Maybe(p.Change, render.Tokens),
			render.Bool(p.Compacted))
	}
	return t
}
