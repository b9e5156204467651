package report

import (
	"fmt"
	"io"

	"piscope/analyze"
	"piscope/internal/record"
	"piscope/render"
)

// Document is the outcome of one command.
type Document struct {
	Command string
	Scope   string
	// Result is a typed struct whose keys become the JSON object's. It must not
	// have a key named schema, scope or warnings.
	Result any
	// Exports is what debug exports among the input observed.
	Exports []analyze.Export
	// Notes say what the input cannot tell.
	Notes []string
	// Warnings appear in JSON only; for other formats the caller reports them.
	Warnings []record.Problem
	// Aliases are short names for input files on screens, by Session.File. An
	// empty one leaves the file unsaid.
	Aliases map[string]string
	// View lays the result out. It is not called for JSON.
	View func() render.View
}

// The keys that stand before and after a result's own in JSON.
type (
	jsonHead struct {
		Schema string `json:"schema"`
		Scope  string `json:"scope"`
	}
	jsonTail struct {
		Exports  []analyze.Export `json:"debugExports"`
		Notes    []string         `json:"formatNotes"`
		Warnings []record.Problem `json:"warnings"`
	}
)

// Write renders doc to w. An error from w is returned as it is.
func Write(w io.Writer, doc Document, o render.Options) error {
	o.Aliases = doc.Aliases
	switch {
	case o.Format == render.FormatJSON:
		head := jsonHead{Schema: "piscope/" + doc.Command + "/1", Scope: doc.Scope}
		return render.WriteJSON(w, o, head, doc.Result, jsonTail{doc.Exports, doc.Notes, doc.Warnings})
	case doc.View == nil:
		return fmt.Errorf("%s can only be written as JSON", doc.Command)
	case o.Format == render.FormatCSV:
		return render.WriteView(w, doc.View(), doc.Scope, o)
	default:
		return render.WriteView(w, doc.notedView(), doc.Scope, o)
	}
}

func (doc Document) notedView() render.View {
	v := doc.View()
	var step *render.Facts
	if last := len(v.Blocks) - 1; last >= 0 {
		if f, ok := v.Blocks[last].(*render.Facts); ok && f.Closing {
			step, v.Blocks = f, v.Blocks[:last:last]
		}
	}
	for _, x := range doc.Exports {
		v.Add(observedBlocks(doc.Command, x)...)
	}
	for _, note := range doc.Notes {
		v.Say(render.Dim, note)
	}
	v.Add(step)
	return v
}
