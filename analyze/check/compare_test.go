package check

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"piscope/internal/record"
)

func count(part, name string, n float64) Measure {
	return Measure{Part: part, Name: name, Unit: InCount, Value: &n}
}

func wantMovements(t *testing.T, rows []Difference, want ...string) {
	t.Helper()
	var got []string
	for _, d := range rows {
		got = append(got, fmt.Sprintf("%s %s", d.Name, d.Movement))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCompare(t *testing.T) {
	unknown := func(name string) Measure { return Measure{Part: "context", Name: name} }
	before := []Measure{
		count("tools", "gone", 1), count("spend", "edge", 100), count("spend", "past", 100), count("spend", "zero", 0), unknown("never"), unknown("learned"),
	}
	after := []Measure{
		count("tools", "new", 1), count("spend", "edge", 110), count("spend", "past", 89), count("spend", "zero", 1), unknown("never"), count("context", "learned", 0),
	}
	rows := Compare(before, after, 0.1)
	wantMovements(t, rows, "edge same", "past changed", "zero changed", "never same", "learned changed", "new added", "gone removed")
	if past, zero := rows[1], rows[2]; *past.Change != -11 || *past.Relative != -0.11 || zero.Relative != nil {
		t.Errorf("got a change of %v, or %v; and %v from zero", *past.Change, *past.Relative, zero.Relative)
	}
}

func TestWordingMovesWhateverTheTolerance(t *testing.T) {
	rows := Compare([]Measure{textMeasure("rules", "Be kind.\nAsk first.")}, []Measure{textMeasure("rules", "Be kind.\nAct first.")}, 1)
	wantMovements(t, rows, "rules changed")
	if !strings.HasSuffix(rows[0].Diff, " Be kind.\n-Ask first.\n+Act first.") {
		t.Errorf("the diff is %q", rows[0].Diff)
	}
}

func TestUpdatingAGoldenKeepsItsOtherParts(t *testing.T) {
	local := count("spend", "local", 5)
	local.Local = true
	first := UpdateGolden(record.Golden{}, []Measure{count("spend", "tokens", 10), local, count("tools", "calls", 2)}, GoldenParts)
	want := map[string]map[string]*float64{"spend": {"tokens": new(10.0)}, "tools": {"calls": new(2.0)}}
	if !reflect.DeepEqual(first.Parts, want) || first.Version != record.GoldenOfFigures {
		t.Fatalf("got %+v", first)
	}
	later := []Measure{count("spend", "tokens", 20), local, count("tools", "calls", 3), textMeasure("rules", "one\ntwo")}
	second := UpdateGolden(first, later, []string{"tools", WordingPart})
	if second.Version != record.GoldenVersion {
		t.Errorf("a file with wording has version %d", second.Version)
	}
	wantMovements(t, CompareGolden(second, later, StoredParts(second), 0), "tokens changed", "calls same", "rules same")
	wantMovements(t, Moved(CompareGolden(first, later, []string{"tools"}, 0)), "calls changed")
}

func TestRunsAreComparedByTheirMeans(t *testing.T) {
	run := func(calls float64, more ...Measure) []Measure { return append(more, count("tools", "calls", calls)) }
	size := Measure{Part: "context", Name: "peak", Unit: InTokens, Value: new(900.0)}
	a := [][]Measure{run(2, size, count("tools", "errors", 3)), run(4), run(6)}
	got := make(map[string]string)
	for _, row := range CompareRuns(a, [][]Measure{run(6, size, count("tools", "errors", 3))}, 0).Rows {
		got[row.Name] = fmt.Sprint(row.A.Runs, row.A.Mean, row.WithinSpread != nil && *row.WithinSpread)
	}
	// A run without a count had none, but one without a size tells nothing of it.
	// The calls deviate by 2 and the errors by √3, and both means rise by 2.
	if want := map[string]string{"calls": "3 4 true", "errors": "3 1 false", "peak": "1 900 false"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestARunHoldsItsSubAgentsAndBackups(t *testing.T) {
	root := &record.Session{ID: "a"}
	child := &record.Session{ID: "b", Subagent: true, Parent: root}
	grandchild := &record.Session{ID: "c", Subagent: true, Parent: child}
	fork, backup := &record.Session{ID: "d", Parent: root}, &record.Session{ID: "a", File: "a.bak"}
	got := Runs([]*record.Session{root, child, fork, grandchild, backup})
	if want := [][]*record.Session{{root, child, grandchild, backup}, {fork}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}
