package work

import "piscope/internal/record"

// A Turn is a prompt and all that follows it in the file until the next, on any
// branch. Copied and filtered prompts start turns too, so that no filter renumbers
// them. The zero Turn is what precedes the first prompt.
type Turn struct {
	Number int // from 1 in each session
	Line   int // of the prompt
}

func (t *Turn) follow(e *record.Entry) {
	if e.StartsTurn() {
		*t = Turn{t.Number + 1, e.Line}
	}
}
