package store

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"piscope/internal/settings"
)

// FuzzPlace checks that a word is left alone, or is split into parts that it holds.
func FuzzPlace(f *testing.F) {
	for _, seed := range []string{"a.jsonl:14", "(C:\\a#b:2)", "line 3", "(stdin):7:", "a:0"} {
		f.Add(seed)
	}
	s := &Store{Settings: settings.New(f.TempDir(), "", "")}
	f.Fuzz(func(t *testing.T, word string) {
		targets, line := s.SplitPlace([]string{word})
		whole := line == 0 && slices.Equal(targets, []string{word})
		split := line > 0 && strings.Contains(word, strconv.Itoa(line)) && (len(targets) == 0 || targets[0] == "-" || strings.Contains(word, targets[0]+":"))
		if !whole && !split {
			t.Fatalf("got %q and line %d", targets, line)
		}
	})
}
