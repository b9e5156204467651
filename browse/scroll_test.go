package browse

import (
	"math/rand/v2"
	"testing"
)

func randomScroll(r *rand.Rand) scroll {
	s := scroll{height: 1 + r.IntN(12)}
	for range r.IntN(12) {
		s.lines += r.IntN(3) * r.IntN(15)
		row := span{s.lines, s.lines + 1 + r.IntN(2)*r.IntN(30)}
		s.rows, s.lines = append(s.rows, row), row.to
	}
	s.lines += r.IntN(30)
	return s
}

func TestStepsReachEveryLineAndRow(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		s := randomScroll(r)
		for _, by := range []int{1, -1} {
			lines, rows := map[int]bool{}, map[int]bool{}
			for range s.lines + len(s.rows) + 1 {
				for i := s.top; i < min(s.top+s.height, s.lines); i++ {
					lines[i] = true
				}
				if row := s.selected(); row >= 0 {
					rows[row] = true
				}
				s.step(by)
			}
			if len(lines) != s.lines || len(rows) != len(s.rows) {
				t.Fatalf("steps of %d saw %d lines and %d rows of %+v", by, len(lines), len(rows), s)
			}
		}
	}
}

func TestNewRowsAboveLeaveTheCursorInPlace(t *testing.T) {
	rows := []span{{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 5}, {5, 6}, {6, 7}}
	s := scroll{rows: rows[:5], lines: 5, height: 3, top: 1, cursor: 2}
	s.replace(rows, 7, 4)
	if s.cursor != 4 || s.top != 3 {
		t.Errorf("the cursor is on row %d of a window from %d, want 4 and 3", s.cursor, s.top)
	}
}
