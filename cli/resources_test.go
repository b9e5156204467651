package cli

import (
	"strings"
	"testing"

	st "piscope/internal/sessiontest"
)

func TestResourcesMasksBeforeDiffing(t *testing.T) {
	// The changed line is too far from the key's header to share a hunk with it.
	key := func(middle string) st.System {
		filler := strings.Repeat(strings.Repeat("Qk1x", 16)+"\n", 6)
		text := "-----BEGIN PRIVATE" + " KEY-----\n" + filler + strings.Repeat(middle, 16) + "\n" + filler + "-----END PRIVATE" + " KEY-----"
		return st.System{Sections: []st.Section{{Name: "key", Text: text}}}
	}
	s := st.New("r", "/w", testNow)
	s.System(key("Zm9v"))
	s.System(key("YmFy"))
	sh := shell{Stdin: string(s.Bytes())}
	for _, format := range []string{"table", "json", "csv", "markdown"} {
		diff := sh.ok(t, "resources", "-", "--changes", "--detail", "--format", format).Stdout
		out := diff + sh.ok(t, "resources", "-", "--prompt", "--format", format).Stdout
		if strings.Contains(out, "Zm9v") || strings.Contains(out, "YmFy") || !strings.Contains(diff, "differs only in masked text") {
			t.Errorf("%s:\n%s", format, out)
		}
	}
}

func TestResourcesPromptIsPlain(t *testing.T) {
	s := st.New("r", "/w", testNow)
	s.System(st.System{Content: "first", Sections: []st.Section{{Name: "a", Text: "old"}, {Name: "b", Text: "\tx\r\n\x1b[2J"}}})
	s.System(st.System{Sections: []st.Section{{Name: "a", Text: "new"}}})
	got := shell{Stdin: string(s.Bytes())}.ok(t, "resources", "-", "--prompt").Stdout
	if want := "first\n\nnew\n\n\tx\n␛[2J\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
