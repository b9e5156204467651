package page

import (
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"piscope/analyze/turns"
)

// shortestShared is the length, in bytes, from which a path takes less room than a text.
const shortestShared = 100

// ShareText takes from the steps each text that a payload holds whole, and says where
// that is instead. The page is smaller for it, and such a text is never folded.
func (s *Session) ShareText() {
	payloads := map[int]int{} // by line
	for _, e := range s.Events {
		if e.PayloadIndex != nil {
			payloads[e.Line] = *e.PayloadIndex
		}
	}
	share := func(step *Step) {
		i, ok := payloads[step.Line]
		if !ok || len(step.Text)+len(step.End)+step.Omitted < shortestShared {
			return
		}
		if path, found := step.pathIn(gjson.ParseBytes(s.Payloads[i]), nil); found {
			step.Shared = &SharedText{Payload: i, Path: path}
			step.Text, step.End, step.Omitted, step.OmittedLines = "", "", 0, 0
		}
	}
	for step := range eachStep(s.Turns) {
		share(step)
	}
}

// A SharedText is a string in one of the page's payloads.
type SharedText struct {
	Payload int `json:"payload"`
	// Path is the keys and indices that lead to it.
	Path []string `json:"path"`
}

// pathIn looks for the step's text in v, which lies at path.
func (s *Step) pathIn(v gjson.Result, path []string) ([]string, bool) {
	const deepest = 6
	if v.Type == gjson.String {
		text := turns.Trim(v.Str)
		return path, strings.HasPrefix(text, s.Text) && strings.HasSuffix(text, s.End) &&
			utf8.RuneCountInString(text) == utf8.RuneCountInString(s.Text+s.End)+s.Omitted
	}
	if v.Type == gjson.JSON && len(path) < deepest {
		for key, item := range v.ForEach {
			if len(item.Raw) < len(s.Text)+len(s.End) {
				continue
			}
			if found, ok := s.pathIn(item, append(path, key.String())); ok {
				return found, true
			}
		}
	}
	return nil, false
}
