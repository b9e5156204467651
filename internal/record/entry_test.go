package record

import "testing"

func TestCallFailed(t *testing.T) {
	for name, c := range map[string]struct {
		e    Entry
		want bool
	}{
		"flagged":      {Entry{Role: ToolResult, IsError: true}, true},
		"in details":   {Entry{Role: ToolResult, MCP: &MCPRequest{Error: "refused"}}, true},
		"answered":     {Entry{Role: ToolResult, MCP: &MCPRequest{}}, false},
		"not a result": {Entry{Role: Assistant, IsError: true}, false},
	} {
		if c.e.CallFailed() != c.want {
			t.Errorf("%s: want %v", name, c.want)
		}
	}
}

func TestContextSize(t *testing.T) {
	counted := Usage{Input: 1, Output: 20, CacheRead: 300, CacheWrite: 4000}
	for name, c := range map[string]struct {
		e    Entry
		want int64
	}{
		"the four counts":      {Entry{Role: Assistant, Usage: counted}, 4321},
		"the provider's total": {Entry{Role: Assistant, Usage: Usage{Input: 1, Reported: 9}}, 9},
		"aborted":              {Entry{Role: Assistant, Usage: counted, Stop: StopAborted}, 0},
		"a tool's usage":       {Entry{Role: ToolResult, Usage: counted}, 0},
	} {
		if got := c.e.ContextSize(); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestTrailGivesEachEntryItsValue(t *testing.T) {
	values := []string{"", "a", "a", "", "b", "a", "a"}
	var trail Trail[string]
	var e Entry
	for e.Index = range values {
		trail.Set(&e, values[e.Index])
	}
	for i, want := range values {
		if got := trail.At(int32(i)); got != want {
			t.Errorf("entry %d has %q, want %q", i, got, want)
		}
	}
	if trail.Reset(); trail.At(5) != "" {
		t.Error("a value outlasts Reset")
	}
}
