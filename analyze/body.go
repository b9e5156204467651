package analyze

import (
	"cmp"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"piscope/internal/record"
)

// Body is what a call asked for, as a person reads it: a command, a file's content or a
// diff. It is empty if that would leave something out. Mask the arguments first.
func Body(in record.Input) (body string, isDiff bool) {
	if !in.Whole {
		return "", false
	}
	diff := diffOf(in.Changes)
	return cmp.Or(diff, in.Content, in.Command), diff != ""
}

// diffOf gives hunks with no line numbers, since a call does not say where its text lies.
func diffOf(changes []record.Change) string {
	var out strings.Builder
	for _, e := range changes {
		out.WriteString(asLines(e.Patch))
		before, after := asLines(e.Old), asLines(e.New)
		if before == after && e.Old != e.New { // only the last newline differs
			before, after = e.Old+"\n", e.New+"\n"
		}
		const context = 3
		diff, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), context)
		if err != nil {
			return ""
		}
		for _, hunk := range diff.Hunks {
			if e.All {
				out.WriteString("@@ every occurrence\n")
			} else if out.Len() > 0 {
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
