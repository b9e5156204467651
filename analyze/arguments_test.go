package analyze

import "testing"

func TestReadArguments(t *testing.T) {
	for _, c := range []struct {
		tool, args string
		want       Arguments
	}{
		{"edit", `{"path":"a.go","oldText":"x\ny","newText":"x\nz"}`, Arguments{"a.go", " x\n-y\n+z", true}},
		{"edit", `{"path":"a.go","edits":[{"oldText":"a","newText":""},{"oldText":"b\n","newText":"b\nc\n"}]}`, Arguments{"a.go", "-a\n@@\n b\n+c", true}},
		{"write", `{"path":"a.go","content":"x\ny"}`, Arguments{Path: "a.go", Body: "x\ny"}},
		{"bash", `{"command":"make\nls","timeout":5}`, Arguments{Body: "make\nls"}},
	} {
		if got := ReadArguments(c.tool, c.args); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.args, got, c.want)
		}
	}
}

func TestArgumentsThatWouldLoseSomethingStayJSON(t *testing.T) {
	for _, args := range []string{`{"path":"a","oldText":"x","newText":"y","all":true}`, `{"path":"a","edits":"[]"}`, `{"path":"a"}`, `[1]`} {
		if got := ReadArguments("edit", args); got != (Arguments{Body: args}) {
			t.Errorf("%s: got %+v", args, got)
		}
	}
}
