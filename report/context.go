package report

import (
	"fmt"
	"strings"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/analyze/window"
	"piscope/internal/record"
	"piscope/render"
)

// ContextOptions says what Context shows.
type ContextOptions struct {
	// Categories gives labels and colours; nil means the defaults.
	Categories []record.Category
	// All itemises the categories, and Messages lists the messages.
	All, Messages bool
}

// Context lays out what fills the window. CSV holds one table: the first that
// was asked for among growth, messages and every item, or else the categories.
func Context(r window.ContextResult, o ContextOptions) render.View {
	key := newContextKey(o.Categories)
	v := render.View{Title: "Context", CSV: key.legend(r, render.CSVOnly)}
	brief := o.Messages || r.Growth != nil
	if brief {
		v.Say(render.Plain, dotted(analyze.OrZero(r.Model), contextTotal(r)))
	} else {
		v.Add(contextFacts(r), render.Beside{Left: key.grid(r), Right: key.legend(r, render.ScreenOnly)})
	}
	if o.All {
		addContextItems(&v, r, key)
		v.CSV = contextItemsCSV(r, key)
	}
	if o.Messages {
		v.CSV = contextMessages(r.File, r.Messages)
		v.Add(v.CSV)
	}
	if r.Growth != nil {
		addGrowth(&v, r.File, r.Growth)
		v.CSV = growthCSV(r.Growth)
	}
	if r.TokenizerFailure != nil {
		v.Say(render.Warn, "The tokenizer failed: "+*r.TokenizerFailure)
	}
	if p := r.Pruned; p != nil {
		v.Say(render.Plain, fmt.Sprintf("%s tokens of tool results are left out here: from line %d on, requests measured less than the file holds. "+
			"Most likely an extension prunes them; which ones is an estimate.", render.Tokens(p.Tokens).Estimate(), p.Line))
	}
	explains := o.All || !brief
	if (explains || o.Messages) && !r.PromptRecorded {
		v.Say(render.Dim, unrecordedPromptNote(r, key.label(record.CategoryUnattributed, "Unattributed")))
	}
	v.Add(contextFooter(r, o))
	return v
}

// unrecordedPromptNote must not pass all that is unattributed off as the prompt: in a
// long session most of it is what the estimate of the messages misses.
func unrecordedPromptNote(r window.ContextResult, unattributed string) string {
	const lack = "This session does not record its prompt or tools; Pi stores them from 0.86 on. "
	switch {
	case r.Estimated:
		return lack + "The total leaves them out."
	case r.Unattributed == 0:
		return lack + "The estimate of the messages leaves no room for them, so it is too high."
	}
	return lack + unattributed + " is those, and whatever the estimate of the messages misses, which can be most of it. " +
		"Messages are sized from their text alone, so `why` often shows them larger."
}

func contextFooter(r window.ContextResult, o ContextOptions) render.Note {
	text := fmt.Sprintf("~ marks an estimate (%s).", r.Tokenizer)
	switch {
	case o.All, o.Messages:
	case r.Growth != nil:
		if len(r.Growth.Jumps) == 0 {
			return render.Note{}
		}
		text = "~ marks an estimate (chars/4). The other sizes were measured."
	default:
		text += " --all lists what is in each category."
	}
	return render.Note{Text: text, Tone: render.Dim}
}

func contextTotal(r window.ContextResult) string {
	total, basis := render.Tokens(r.Total), ""
	switch {
	case r.Estimated:
		total, basis = total.Estimate(), "estimated"
	case r.PiTokens != nil && *r.PiTokens < r.Total:
		total, basis = total.Estimate(), fmt.Sprintf("Pi counts %s", render.Tokens(*r.PiTokens))
	}
	if r.Window == nil {
		return dotted(fmt.Sprintf("%s tokens", total), basis, "window unknown (set it with --window N)")
	}
	return dotted(fmt.Sprintf("%s of %s tokens (%s)", total, render.Tokens(*r.Window), render.Maybe(r.Used, render.Percent)), basis)
}

func contextFacts(r window.ContextResult) *render.Facts {
	f := new(render.Facts)
	f.Add("Model", render.Maybe(r.Model, render.Text))
	if r.Line != nil {
		f.Add("At", render.Text(dotted(analyze.OrZero(r.Entry), fmt.Sprintf("line %d", *r.Line))))
	}
	f.Add("Used", render.Text(contextTotal(r)).Tone(render.Strong))
	if r.Window != nil {
		var source, compaction string
		if r.WindowSource != nil {
			source = "from " + *r.WindowSource
		}
		if analyze.OrZero(r.WindowSource) == analyze.WindowFromRequests {
			source = "or more: the session sent that much, which is more than the model is listed with"
		}
		if r.Buffer == nil {
			compaction = "automatic compaction is off"
		}
		f.Add("Health", healthCells[r.Health])
		f.Add("Window", render.Text(dotted(render.Tokens(*r.Window).String(), source, compaction)))
	} else if r.Total > 0 {
		f.Add("Grid", render.Text("the make-up of the total, not how full the window is"))
	}
	if len(r.OnDemand) > 0 {
		f.Add("MCP", render.Text(calls.HowToDeclare(r.OnDemand)))
	}
	return f
}

var healthCells = map[analyze.Level]render.Cell{
	analyze.OK:      render.Text("ok").Tone(render.Good),
	analyze.Info:    render.Text("info · 80% or more is used").Tone(render.Info),
	analyze.Warn:    render.Text("warn · 90% or more is used").Tone(render.Warn),
	analyze.Unknown: render.Text("unknown").Tone(render.Dim),
}

func contextMessages(file string, list []window.MessageSize) *render.Table {
	t := &render.Table{Empty: "No messages are in the context.", Columns: []render.Column{
		{Name: "Line"}, {Key: "id", Only: render.CSVOnly},
		{Name: "Role", Only: render.ScreenOnly, Fit: render.CutEnd, Max: 40},
		{Key: "role", Only: render.CSVOnly}, {Key: "name", Only: render.CSVOnly}, {Key: "edited", Only: render.CSVOnly},
		{Name: "Tokens"},
	}}
	if len(list) > 0 && list[0].Preview != nil {
		t.Columns = append(t.Columns, render.Column{Name: "Preview", Fit: render.CutEnd})
	}
	var total int64
	for _, m := range list {
		role := strings.TrimSpace(m.Role + " " + m.Name)
		if m.Edited {
			role += " (edited)"
		}
		t.Add(render.Int(m.Line).To(render.Link{File: file, Line: m.Line}), optional(m.ID), render.Text(role), render.Text(m.Role), render.Text(m.Name), render.Bool(m.Edited),
			render.Tokens(m.Tokens).Estimate(), optional(m.Preview))
		total += m.Tokens
	}
	if len(list) > 1 {
		t.Total = []render.Cell{2: render.Text(render.Plural(len(list), "message")), 6: render.Tokens(total).Estimate()}
	}
	return t
}
