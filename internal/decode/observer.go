package decode

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// maxBadRuntimes is how many warnings a list may earn before it is refused.
const maxBadRuntimes = 1000

// Runtimes reads saved `pi-agents list --json` output. It uses only the keys
// that pi-agent-observer's README names, since the rest is outside its contract.
func Runtimes(raw io.Reader, file string) ([]record.Runtime, []record.Problem, error) {
	text, err := PlainText(raw)
	if err != nil {
		return nil, nil, err
	}
	r, err := newTextReader(bufio.NewReaderSize(&limited{text: text, limit: MaxSaved}, peekSize))
	var runtimes []record.Runtime
	var problems []record.Problem
	for b, lines := new(Block), 0; err == nil; b.Reset() {
		err = r.Next(b)
		b.eachLine(func(value []byte, line int, _ bool) {
			if s := (scanner{b: value}); !s.valid() {
				b.warn(line, record.BrokenLine, "skipped a record that is not valid JSON")
			} else if runtime := runtimeOf(value, file); runtime.ID == "" {
				b.warn(line, record.NotAnEntry, "skipped a record with no runtime id")
			} else {
				runtimes = append(runtimes, runtime)
			}
		})
		lines = b.Number(lines)
		for _, p := range b.Problems {
			p.File = file
			problems = append(problems, p)
		}
		if len(problems) > maxBadRuntimes {
			return nil, nil, fmt.Errorf("over %d of its records are not runtimes", maxBadRuntimes)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return runtimes, problems, err
}

func runtimeOf(value []byte, file string) record.Runtime {
	f := fields(gjson.ParseBytes(value))
	state := fields(f["state"])
	r := record.Runtime{
		File: file, ID: state["runtimeId"].Str, ParentID: state["parentId"].Str, SessionID: state["sessionId"].Str,
		Name: state["sessionName"].Str, Cwd: state["cwd"].Str, Launcher: anyName(state["launcher"]), Origin: anyName(state["origin"]),
		Reason: f["observedStatusReason"].Str,
	}
	switch status := record.Status(f["observedStatus"].Str); status {
	case record.Active, record.Completed, record.Failed, record.Aborted, record.Stale:
		r.Status = status
	}
	return r
}

// anyName reads a value that may be a string or, for all that is published, an
// object. An object's keys are not known, so it is shown as it is.
func anyName(v gjson.Result) string {
	if isString(v) || v.Type == gjson.Null {
		return v.Str
	}
	return cmp.Or(v.Get("@ugly").Raw, v.Raw)
}
