package scan

import (
	"fmt"
	"strings"
	"testing"

	"piscope/internal/record"
)

// firstKept finds the text of the entry that a compaction keeps from.
type firstKept struct {
	texts []string
	text  string
}

func (k *firstKept) Add(e *record.Entry) {
	if e.Kind == record.Compaction && e.Target != record.NoEntry {
		k.text = k.texts[e.Target]
	}
	k.texts = append(k.texts, e.Blocks[0].Text.String())
}

func (*firstKept) End(*record.Session) {}

func TestVersion1PositionsArePis(t *testing.T) {
	const header = `{"type":"session","id":"s","timestamp":"2025-11-01T09:00:00Z","cwd":"/app"}`
	user := func(text string) string {
		return fmt.Sprintf(`{"type":"message","timestamp":"2025-11-01T09:00:01Z","message":{"role":"user","content":%q}}`, text)
	}
	a, b, c := user("a"), user("b"), user("c")
	for name, test := range map[string]struct {
		lines    []string
		position int
		want     string
	}{
		"clean":                 {[]string{header, a, b, c}, 2, "b"},
		"broken line":           {[]string{header, a[:20], a, b, c}, 2, "b"},
		"recovered entry":       {[]string{header, a[:20] + a, b, c}, 2, "c"},
		"after other JSON":      {[]string{header, `{"x":1}`, a, b, c}, 3, "b"},
		"after a second header": {[]string{header, header, a, b, c}, 3, "b"},
		"at other JSON":         {[]string{header, a, `{"x":1}`, b, c}, 2, "b"},
		"at a doubled line":     {[]string{header, a, b, b, c}, 3, "b"},
		"at an older repeat":    {[]string{header, a, b, a, c}, 3, "c"},
		"entry before a header": {[]string{user("z"), header, a, b, c}, 2, "b"},
		"past the end":          {[]string{header, a, b}, 9, ""},
	} {
		compaction := fmt.Sprintf(`{"type":"compaction","timestamp":"2025-11-01T09:00:02Z","summary":"s","firstKeptEntryIndex":%d}`, test.position)
		var kept firstKept
		_, err := Run(t.Context(), save(t, strings.Join(append(test.lines, compaction), "\n")), Options{}, &kept)
		if err != nil || kept.text != test.want {
			t.Errorf("%s: kept from %q, want %q (%v)", name, kept.text, test.want, err)
		}
	}
}

func TestSameIDAndTimeWithOtherUsageIsNoCopy(t *testing.T) {
	one := talk(session("s"), 1, 1)
	other := strings.NewReplacer(`"input":100`, `"input":200`, `"totalTokens":110`, `"totalTokens":210`).Replace(one)
	if got := run(t, save(t, one, other), 1).tokens; got != 110+210 {
		t.Errorf("got %d tokens, want 320", got)
	}
}
