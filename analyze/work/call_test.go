package work

import (
	"fmt"
	"slices"
	"testing"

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

// A callList keeps the calls that it is given.
type callList struct {
	CallsOnly
	needs Parts
	calls []*Call
}

func (l *callList) Needs() Parts { return l.needs }
func (l *callList) Call(c *Call) { l.calls = append(l.calls, c) }

// play reads entries as one session, overwrites their buffers as the pipeline does, and returns the settled calls.
func play(needs Parts, entries ...record.Entry) []*Call {
	list, session := &callList{needs: needs}, new(record.Session)
	r := NewReader(list)
	for i, e := range entries {
		e.Session, e.Line, e.Index, session.TotalsOnly = session, i+1, i, e.Event != nil
		if !e.Jump {
			e.Parent = int32(i - 1)
		}
		e.Setting, e.Before = new(record.Setting), new(record.Setting)
		r.Add(&e)
		for _, b := range e.Blocks {
			clear(b.Text.Raw)
			clear(b.Args.Raw)
		}
	}
	r.End(session)
	return list.calls
}

func TestCallsSettle(t *testing.T) {
	with := func(e record.Entry, change func(*record.Entry)) record.Entry { change(&e); return e }
	under := func(line int32) func(*record.Entry) {
		return func(e *record.Entry) { e.Parent, e.Jump = line-1, true }
	}
	copied := func(e *record.Entry) { e.Copy = true }
	timed := func(e *record.Entry) { e.Timed, e.Duration = true, 7 }
	read, edit := &record.CallStart{Line: 1}, &record.CallStart{Line: 3}
	event := func(kind, tool string, began *record.CallStart) record.Entry {
		return record.Entry{Event: &record.Event{Type: kind, Tool: tool, Timed: true, Duration: 6}, Marks: record.Marks{Began: began}}
	}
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
		"a repeated result": {
			[]record.Entry{replyCalling(10, "read", "x"), resultFor(12, "x"), with(resultFor(12, "x"), func(e *record.Entry) { e.Repeat = true })},
			[]string{"read ok upperBound 2 @2"},
		},
		"a failure that only the details tell": {
			[]record.Entry{replyCalling(10, "mcp", "x"), with(resultFor(12, "x"), func(e *record.Entry) { e.MCP = &record.MCPRequest{Error: record.ToolFailed} })},
			[]string{"mcp error upperBound 2 @2"},
		},
		"a script": {
			[]record.Entry{replyCalling(10, "codemode", "x"), with(resultFor(30, "x"), func(e *record.Entry) {
				e.Nested = &record.NestedCalls{Calls: []record.NestedCall{
					{Tool: "read", Status: record.CallError, Timed: true, Duration: 4}, {Tool: "bash", Status: record.CallUnfinished, Timed: true, Duration: 9},
				}}
			})},
			[]string{"codemode ok upperBound 20 @2", "read error recorded 4 @2", "bash unfinished unknown 0 @2"},
		},
		"events": {
			[]record.Entry{
				event(record.CallStarted, "read", read), event(record.CallStarted, "bash", &record.CallStart{Line: 2}),
				with(event(record.CallStarted, "edit", edit), copied), event(record.CallEnded, "edit", edit),
				event(record.CallEnded, "read", read), event(record.CallEnded, "write", nil),
			},
			[]string{"read ok upperBound 6 @5", "write ok unknown 0 @6", "bash unfinished unknown 0 @2"},
		},
		"clock set back": {
			[]record.Entry{replyCalling(50, "read", "x"), resultFor(20, "x")},
			[]string{"read ok unknown 0 @2"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, c := range play(Calls, tc.entries...) {
				got = append(got, fmt.Sprintf("%s %s %s %v @%d", c.Tool, c.Status, c.Timing, c.Duration, c.Line))
			}
			if !slices.Equal(got, tc.want) {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestAResultReachesWhatItsCallAsked(t *testing.T) {
	for needs, want := range map[Parts][]string{Calls: nil, Arguments: {"{.env}"}} {
		reply := replyCalling(10, "read", "x")
		b := &reply.Blocks[0]
		b.Action, b.Text.Raw, b.Args.Raw = record.Read, []byte(".env"), []byte("{.env}")
		b.Args.Decode = func(json string) record.Input { return record.Input{Paths: []string{json}} }
		c := play(needs, reply, resultFor(20, "x"))[0]
		if paths := c.Args.Input().Paths; c.Action != record.Read || c.Subject() != ".env" || !slices.Equal(paths, want) || c.Result != nil {
			t.Errorf("parts %b: subject %q, paths %q, call %+v", needs, c.Subject(), paths, c)
		}
	}
}

func TestABatchKnowsItsLatestResult(t *testing.T) {
	b := play(Calls, replyCalling(10, "read", "x", "bash", "y", "edit", "z"), resultFor(90, "y"), resultFor(40, "x"))[0].Batch
	if wait, ok := b.Last.Wait(); wait != 80 || !ok || !b.Settled() {
		t.Errorf("waited %v ms (known: %v), want 80, for %+v", wait, ok, b)
	}
}
