package store

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	st "piscope/internal/sessiontest"
)

func TestTracesAreOrderedByTheTimeInTheirName(t *testing.T) {
	h := newHome(t)
	const folder = ".pi/agent/agent-loop-debugger/traces/"
	names := []string{"agent-loop-2026-06-03T10-00-00-001Z.json", "agent-loop-trace-2026-06-03T10-00-00-000Z.json", "agent-loop-2026-06-01T10-00-00-000Z.json"}
	for _, name := range names { // the last is written last, but is the oldest
		h.put(folder+name, st.SteppedTrace())
	}
	h.put(folder+names[1], "[]")
	h.put(folder+".hidden", "")
	s := h.open(Options{})
	traces, err := s.Traces(t.Context(), nil)
	if err != nil || len(traces) != len(names) {
		t.Fatalf("got %+v, %v", traces, err)
	}
	for i, trace := range traces {
		if filepath.Base(trace.File) != names[i] || (trace.Err != nil) != (i == 1) {
			t.Errorf("trace %d is %s, with error %v", i+1, trace.File, trace.Err)
		}
	}
	for target, want := range map[string]string{"trace:1": names[0], "trace:3": names[2], names[2]: names[2]} {
		if sel, err := s.Select(t.Context(), Request{Targets: []string{target}}); err != nil || filepath.Base(sel.Sessions[0].File) != want {
			t.Errorf("%s: got %+v, %v, want %s", target, sel, err, want)
		}
	}
	if got := selected(t, s, Request{Targets: []string{"trace:4"}}); got != "not found" {
		t.Errorf("trace:4 is %q", got)
	}
}

func TestANamedRuntimeBringsItsAncestorsAndDescendants(t *testing.T) {
	h := newHome(t)
	var list []string
	for i, r := range [][2]string{{"top", ""}, {"mid1", "top"}, {"mid2", "top"}, {"low", "mid1"}} {
		h.save(usualFolder, started("s-"+r[0], "/w", time.Duration(9-i)))
		list = append(list, fmt.Sprintf(`{"state":{"runtimeId":%q,"parentId":%q,"sessionId":"s-%[1]s"},"observedStatus":"active"}`, r[0], r[1]))
	}
	h.save(usualFolder, started("unlisted", "/w", 1))
	h.put("agents.json", "["+strings.Join(list, ",")+"]")
	for name, want := range map[string]string{
		"": "s-top s-mid1 s-mid2 s-low", "mid1": "s-top s-mid1 s-low", "s-mid2": "s-top s-mid2", "mid": "ambiguous", "none": "not found",
	} {
		if got := selected(t, h.open(Options{}), Request{Targets: strings.Fields("agents.json " + name), Runtimes: true}); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}
