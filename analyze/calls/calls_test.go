package calls

import (
	"fmt"
	"slices"
	"testing"

	"piscope/analyze/work"
	"piscope/internal/record"
)

func replyCalling(at int64, toolsAndIDs ...string) record.Entry {
	e := record.Entry{Role: record.Assistant, Time: at}
	for pair := range slices.Chunk(toolsAndIDs, 2) {
		e.Blocks = append(e.Blocks, record.Block{Kind: record.CallBlock, Tool: pair[0], CallID: pair[1]})
	}
	return e
}

func resultFor(at int64, id string) record.Entry {
	return record.Entry{Role: record.ToolResult, Time: at, CallID: id, Tool: "own"}
}

func TestCallsSettle(t *testing.T) {
	with := func(e record.Entry, change func(*record.Entry)) record.Entry { change(&e); return e }
	under := func(line int32) func(*record.Entry) {
		return func(e *record.Entry) { e.Parent, e.Jump = line-1, true }
	}
	copied := func(e *record.Entry) { e.Copy = true }
	timed := func(e *record.Entry) { e.Timed, e.Duration = true, 7 }
	for name, tc := range map[string]struct {
		entries []record.Entry
		want    []string
	}{
		"repeated ids": {
			[]record.Entry{replyCalling(10, "read", "x"), replyCalling(20, "bash", "x"), resultFor(25, "x"), replyCalling(30, "edit", "x"), with(resultFor(90, "x"), timed)},
			[]string{"bash ok upperBound 5 @3", "edit ok recorded 7 @5", "read unfinished unknown 0 @1"},
		},
		"parallel batch with one id": {
			[]record.Entry{replyCalling(10, "read", "x", "bash", "x", "edit", "y"), resultFor(50, "x"), with(resultFor(50, "x"), timed)},
			[]string{"read ok unknown 0 @2", "bash ok recorded 7 @3", "edit unfinished unknown 0 @1"},
		},
		"branches": {
			[]record.Entry{{Role: record.User}, replyCalling(10, "read", "x"), with(replyCalling(20, "bash", "x"), under(1)), with(resultFor(40, "x"), under(2))},
			[]string{"read ok upperBound 30 @4", "bash unfinished unknown 0 @3"},
		},
		"a lost line within a batch": {
			[]record.Entry{replyCalling(10, "read", "x", "edit", "y"), with(resultFor(20, "y"), func(e *record.Entry) { e.Parent, e.Jump, e.Orphan = record.NoEntry, true, true })},
			[]string{"edit ok unknown 0 @2", "read unfinished unknown 0 @1"},
		},
		"fork": {
			[]record.Entry{with(replyCalling(10, "read", "x", "edit", "y"), copied), with(resultFor(20, "x"), copied), replyCalling(30, "bash", "x"), resultFor(33, "x")},
			[]string{"bash ok upperBound 3 @4"},
		},
		"orphan results": {
			[]record.Entry{resultFor(10, "x"), with(resultFor(20, "y"), copied)},
			[]string{"own ok unknown 0 @1"},
		},
		"clock set back": {
			[]record.Entry{replyCalling(50, "read", "x"), resultFor(20, "x")},
			[]string{"read ok unknown 0 @2"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			calls := NewCollector(func(c *Call) {
				got = append(got, fmt.Sprintf("%s %s %s %v @%d", c.Tool, c.Status, c.Timing, c.Duration, c.Line))
			})
			session, reader := new(record.Session), work.NewReader(calls)
			for i, e := range tc.entries {
				e.Session, e.Line, e.Index = session, i+1, i
				if !e.Jump {
					e.Parent = int32(i - 1)
				}
				reader.Add(&e)
			}
			reader.End(session)
			if !slices.Equal(got, tc.want) {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestCallPercentiles(t *testing.T) {
	var tally callTally
	for ms := 1; ms <= 21; ms++ { // the shortest is the latest
		tally.add(&Call{Status: record.CallOK, Timing: Recorded, Duration: float64(ms), Time: int64(100 - ms)})
	}
	for _, tc := range []struct {
		recent int
		want   [4]float64
	}{{0, [4]float64{11, 11, 20, 21}}, {4, [4]float64{2.5, 2, 4, 4}}, {1, [4]float64{1, 1, 1, 1}}} {
		s := tally.result(tc.recent)
		if got := [4]float64{*s.Mean, *s.P50, *s.P95, *s.Max}; got != tc.want || s.Calls != 21 {
			t.Errorf("recent %d: %d calls with mean, p50, p95, max %v, want 21 with %v", tc.recent, s.Calls, got, tc.want)
		}
	}
}
