package decode

import "piscope/internal/record"

// Line reads one entry of a session file on its own, so it has no Marks.
func Line(raw []byte) record.Entry {
	var e Entry
	new(Decoder).entry(raw, &e)
	return e.Entry
}
