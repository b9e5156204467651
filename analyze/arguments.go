package analyze

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Arguments is a call's arguments as a person reads them.
type Arguments struct {
	// Path is the file that Body changes, if it changes one.
	Path string
	// Body is a command, a file's content, a diff, or else the arguments as JSON.
	Body string
	Diff bool
}

type replacement struct {
	Old string `json:"oldText"`
	New string `json:"newText"`
}

// ReadArguments lays out the arguments of Pi's edit, write and shell tools. Any
// that it would not show whole stay JSON. Mask them first: a secret's name may be a key.
func ReadArguments(tool, args string) Arguments {
	switch tool {
	case "edit":
		var a struct {
			Path  string        `json:"path"`
			Edits []replacement `json:"edits"`
			replacement
		}
		if decodesWhole(args, &a) {
			if diff := diffOf(append(a.Edits, a.replacement)); diff != "" {
				return Arguments{Path: a.Path, Body: diff, Diff: true}
			}
		}
	case "write":
		var a struct{ Path, Content string }
		if decodesWhole(args, &a) && a.Content != "" {
			return Arguments{Path: a.Path, Body: a.Content}
		}
	case "bash", "powershell":
		var a struct {
			Command string
			Timeout json.Number // which says nothing of what was done
		}
		if decodesWhole(args, &a) && a.Command != "" {
			return Arguments{Body: a.Command}
		}
	}
	return Arguments{Body: args}
}

func decodesWhole(args string, into any) bool {
	d := json.NewDecoder(strings.NewReader(args))
	d.DisallowUnknownFields()
	return d.Decode(into) == nil
}

// diffOf gives hunks with no line numbers, since a call does not say where its text lies.
func diffOf(edits []replacement) string {
	var out bytes.Buffer
	for _, e := range edits {
		if e.Old == e.New {
			continue
		}
		before, after := asLines(e.Old), asLines(e.New)
		if before == after { // only the last newline differs
			before, after = e.Old+"\n", e.New+"\n"
		}
		const context = 3
		diff, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), context)
		if err != nil {
			return ""
		}
		for _, hunk := range diff.Hunks {
			if out.Len() > 0 {
				out.WriteString("@@\n")
			}
			for _, line := range hunk.Lines {
				out.WriteString(diffMarks[line.Kind] + line.Content)
			}
		}
	}
	return strings.TrimSuffix(out.String(), "\n")
}

var diffMarks = map[udiff.OpKind]string{udiff.Delete: "-", udiff.Insert: "+", udiff.Equal: " "}

func asLines(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
