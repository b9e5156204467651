package query

import (
	"fmt"
	"strings"
	"testing"
	"time"

	st "piscope/internal/sessiontest"
	"piscope/internal/store"
)

func TestReviewLeavesOutWhatItWouldNotMask(t *testing.T) {
	dir := t.TempDir()
	for i, subject := range []string{"Plain words", "Rotate Zk81mQv7Lp2x"} {
		s := st.New(fmt.Sprint("s", i), "/work", time.Unix(int64(1e9+i*1e4), 0))
		s.User("DB_PASSWORD=Zk81mQv7Lp2x")
		s.Run(st.Reply{}, st.Step{Tool: "bash", Args: st.Object("command", "git commit"), Result: st.Result{Text: "[main 1111111] " + subject}})
		if _, err := s.Save(dir); err != nil {
			t.Fatal(err)
		}
	}
	for reread, want := range map[int64]string{0: "Plain words, Rotate [REDACTED], 0", 1 << 20: "Plain words, Rotate [REDACTED], 0", 1: "Plain words, , 1"} {
		in, _ := open(t, dir, store.Request{})
		r, err := Review(t.Context(), in, ReviewOptions{Reread: reread})
		got := in.Redactor.String(strings.Join([]string{r.Commits[0].Subject, r.Commits[1].Subject, fmt.Sprint(r.Unquoted)}, ", "))
		if err != nil || got != want {
			t.Errorf("with %d bytes to read again: got %q, %v; want %q", reread, got, err, want)
		}
	}
}
