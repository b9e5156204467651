package review_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"piscope/analyze/review"
	st "piscope/internal/sessiontest"
)

func meetMissingPython(p play, n int) {
	p.each(failing(fmt.Sprintf("python -m pytest -k cart%d", n), fmt.Sprintf("/bin/bash: line %d: python: command not found", n)),
		passing("which python3", "/usr/bin/python3"), passing(fmt.Sprintf("uv run pytest -k cart%d", n), "1 passed in 0.01s"))
}

func TestObstaclesThatRecur(t *testing.T) {
	for _, c := range []struct {
		name     string
		sessions int
		play     func(p play, n int)
		want     string
	}{
		{"learned anew each time", 3, meetMissingPython, "3 /bin/bash: line 3: python: command not found => uv run pytest -k cart3"},
		{"in two sessions", 2, meetMissingPython, ""},
		{"never got past", 4, func(p play, _ int) { p.each(failing("bin/migrate up", refused)) }, "4 " + refused},
		{"only an exit status", 3, func(p play, _ int) { p.each(failing("bin/seed", "")) }, ""},
		{"edit mismatches", 3, func(p play, _ int) { p.each(mismatch("a.go"), editing("a.go")) }, ""},
		{"a fault in the code", 3, func(p play, _ int) { p.each(redTest("TestSum"), editing("a.go"), greenTest) }, ""},
		{"different missing folders", 3, func(p play, n int) {
			p.each(failing(fmt.Sprintf("ls v%d", n), fmt.Sprintf("ls: cannot access 'v%d': No such file or directory", n)))
		}, ""},
	} {
		var sessions []*st.Session
		for n := 1; n <= c.sessions; n++ {
			p := newPlay(n)
			c.play(p, n)
			sessions = append(sessions, p.Session)
		}
		var got []string
		for _, r := range findStruggles(t, review.StruggleOptions{}, sessions...).Recurring() {
			got = append(got, fmt.Sprint(r.Sessions, " ", r.Obstacle))
			if r.Worked != nil {
				got = append(got, r.Worked.Subject)
			}
		}
		if got := strings.Join(got, " => "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestForksAreOneSessionToAnObstacle(t *testing.T) {
	p := newPlay(1)
	p.reads(1)
	var forks []*st.Session
	for n := 1; n <= 3; n++ {
		fork := play{p.Fork(fmt.Sprint("fork", n), p.Leaf(), p.Now().Add(time.Duration(n)*time.Hour))}
		meetMissingPython(fork, n)
		forks = append(forks, fork.Session)
	}
	if got := findStruggles(t, review.StruggleOptions{}, forks...).Recurring(); len(got) != 0 {
		t.Errorf("%+v", got)
	}
}
