package export

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"piscope/export/rewrite"
	"piscope/internal/record"
	"piscope/internal/safefile"
	st "piscope/internal/sessiontest"
)

func TestInputLostBeforeAnyPassLeavesTheOldFile(t *testing.T) {
	shrink := func(path string) error { return os.Truncate(path, 300) }
	for want, lose := range map[string]func(string) error{"was removed": os.Remove, "shrank": shrink} {
		for at := 1; ; at++ {
			sessions, dir, passes := one(st.Numbered(1, "DB_PASSWORD="+shapeless, "second")).save(t), t.TempDir(), 0
			out := filepath.Join(dir, "out")
			must(t, os.WriteFile(out, []byte("good"), 0o600))
			progress := func(read []*record.Session) (func(int64), func()) {
				if read[0].Path == sessions[0].Path {
					if passes++; passes == at {
						must(t, lose(sessions[0].Path))
					}
				}
				return func(int64) {}, func() {}
			}
			_, err := New(sessions, Env{Abs: filepath.Clean, Progress: progress}).Write(t.Context(), Options{
				Output: out, As: JSONL, Keep: rewrite.Conversation, Range: Range{First: 2}, Files: safefile.Options{Cwd: dir, Force: true},
			})
			if passes < at { // every pass has had its turn
				must(t, err)
				break
			}
			if left, _ := os.ReadFile(out); err == nil || !strings.Contains(err.Error(), want) || string(left) != "good" {
				t.Errorf("%s before pass %d: got %v and %q", want, at, err, left)
			}
		}
	}
}
