package report

import (
	"fmt"
	"strings"

	"piscope/analyze"
	"piscope/internal/record"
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
func Context(r analyze.ContextResult, o ContextOptions) View {
	key := newContextKey(o.Categories)
	v := View{Title: "Context", CSV: key.legend(r, CSVOnly)}
	brief := o.Messages || r.Growth != nil
	if brief {
		v.Add(Note{Text: dotted(orZero(r.Model), contextTotal(r))})
	} else {
		v.Add(contextFacts(r), Beside{key.grid(r), key.legend(r, ScreenOnly)})
	}
	if o.All {
		v.Add(contextItems(r, key)...)
		v.CSV = contextItemsCSV(r, key)
	}
	if o.Messages {
		v.CSV = contextMessages(r.Messages)
		v.Add(v.CSV)
	}
	if r.Growth != nil {
		v.Add(growthBlocks(r.Growth)...)
		v.CSV = growthCSV(r.Growth)
	}
	if r.TokenizerFailure != nil {
		v.Add(Note{Text: "The tokenizer failed: " + *r.TokenizerFailure, Tone: Warn})
	}
	if !r.PromptRecorded && (o.All || !brief) {
		v.Add(Note{Tone: Dim, Text: "This session does not record its prompt or tools, as Pi has since 0.86. " +
			"What a reply measured of them is in " + key.label(record.CategoryUnattributed, "Unattributed") + "."})
	}
	v.Add(contextFooter(r, o))
	return v
}

func contextFooter(r analyze.ContextResult, o ContextOptions) Note {
	text := fmt.Sprintf("~ marks an estimate (%s).", r.Tokenizer)
	switch {
	case o.All, o.Messages:
	case r.Growth != nil:
		if len(r.Growth.Jumps) == 0 {
			return Note{}
		}
		text = "~ marks an estimate (chars/4). The other sizes were measured."
	default:
		text += " --all lists what is in each category."
	}
	return Note{Text: text, Tone: Dim}
}

func contextTotal(r analyze.ContextResult) string {
	total, basis := Tokens(r.Total), ""
	switch {
	case r.Estimated:
		total, basis = total.Estimate(), "estimated"
	case r.PiTokens != nil && *r.PiTokens < r.Total:
		total, basis = total.Estimate(), fmt.Sprintf("Pi counts %s", Tokens(*r.PiTokens))
	}
	if r.Window == nil {
		return dotted(fmt.Sprintf("%s tokens", total), basis, "window unknown (set it with --window N)")
	}
	return dotted(fmt.Sprintf("%s of %s tokens (%s)", total, Tokens(*r.Window), Maybe(r.Used, Percent)), basis)
}

func contextFacts(r analyze.ContextResult) *Facts {
	f := new(Facts)
	f.Add("Model", Maybe(r.Model, Text))
	if r.Line != nil {
		f.Add("At", Text(dotted(orZero(r.Entry), fmt.Sprintf("line %d", *r.Line))))
	}
	f.Add("Used", Text(contextTotal(r)).Tone(Strong))
	if r.Window != nil {
		var source, compaction string
		if r.WindowSource != nil {
			source = "from " + *r.WindowSource
		}
		if r.Buffer == nil {
			compaction = "automatic compaction is off"
		}
		f.Add("Health", contextHealth(r.Health))
		f.Add("Window", Text(dotted(Tokens(*r.Window).String(), source, compaction)))
	} else if r.Total > 0 {
		f.Add("Grid", Text("the make-up of the total, not how full the window is"))
	}
	if len(r.OnDemand) > 0 {
		f.Add("MCP", Text("loaded on demand: "+strings.Join(r.OnDemand, ", ")))
	}
	return f
}

func contextHealth(l analyze.Level) Cell {
	switch l {
	case analyze.OK:
		return Text("ok").Tone(Good)
	case analyze.Info:
		return Text("info · 80% or more is used").Tone(Info)
	case analyze.Warn:
		return Text("warn · 90% or more is used").Tone(Warn)
	default:
		return Text("unknown").Tone(Dim)
	}
}

func contextMessages(list []analyze.MessageSize) *Table {
	t := &Table{Empty: "No messages are in the context.", Columns: []Column{
		{Name: "Line"}, {Key: "id", Only: CSVOnly},
		{Name: "Role", Only: ScreenOnly, Fit: CutEnd, Max: 40},
		{Key: "role", Only: CSVOnly}, {Key: "name", Only: CSVOnly}, {Key: "edited", Only: CSVOnly},
		{Name: "Tokens"},
	}}
	if len(list) > 0 && list[0].Preview != nil {
		t.Columns = append(t.Columns, Column{Name: "Preview", Fit: CutEnd})
	}
	var total int64
	for _, m := range list {
		role := strings.TrimSpace(m.Role + " " + m.Name)
		if m.Edited {
			role += " (edited)"
		}
		row := []Cell{
			Int(m.Line), optional(m.ID), Text(role), Text(m.Role), Text(m.Name), Textf("%t", m.Edited),
			Tokens(m.Tokens).Estimate(), optional(m.Preview),
		}
		t.Add(row[:len(t.Columns)]...)
		total += m.Tokens
	}
	if len(list) > 1 {
		t.Total = []Cell{2: Text(Plural(int64(len(list)), "message")), 6: Tokens(total).Estimate()}
	}
	return t
}
