package browse

import "sort"

// A span is the lines of one row, from the first to just past the last.
type span struct{ from, to int }

// A scroll is a window on some lines, and a cursor on the rows among them. Lines that
// belong to no row are scrolled through, so that all can be read with the same keys.
type scroll struct {
	rows          []span
	lines, height int
	top, cursor   int
}

// selected is the row under the cursor, or -1 if that is out of sight.
func (s *scroll) selected() int {
	if s.cursor < len(s.rows) && s.rows[s.cursor].to > s.top && s.rows[s.cursor].from < s.top+s.height {
		return s.cursor
	}
	return -1
}

// step moves to the next row up (-1) or down (1) if it is near, and otherwise scrolls a line.
func (s *scroll) step(by int) {
	next := s.cursor + by
	if next >= 0 && next < len(s.rows) && s.selected() >= 0 && s.rows[next].to >= s.top && s.rows[next].from <= s.top+s.height {
		s.cursor = next
		row := s.rows[next]
		if shown := min(row.to-row.from, max(s.height/2, 1)); by > 0 {
			s.top = max(s.top, row.from+shown-s.height)
		} else {
			s.top = min(s.top, row.to-shown)
		}
		return
	}
	s.slide(by)
}

// slide moves the window, and the cursor only as far as keeps it in sight.
func (s *scroll) slide(by int) {
	s.top = max(min(s.top+by, s.lines-s.height), 0)
	if len(s.rows) == 0 || s.selected() >= 0 {
		return
	}
	if s.rows[s.cursor].to <= s.top {
		s.cursor = s.rowAt(s.top)
	} else {
		s.cursor = max(sort.Search(len(s.rows), func(i int) bool { return s.rows[i].from >= s.top+s.height })-1, 0)
	}
}

// leap moves the window and the cursor by some lines.
func (s *scroll) leap(by int) {
	if len(s.rows) > 0 {
		s.cursor = s.rowAt(max(s.rows[s.cursor].from, s.top) + by)
	}
	s.slide(by)
}

// rowAt is the row that holds a line, else the next one, else the last.
func (s *scroll) rowAt(line int) int {
	return min(sort.Search(len(s.rows), func(i int) bool { return s.rows[i].to > line }), len(s.rows)-1)
}

// show selects a row, and brings it near the top unless it is wholly in sight.
func (s *scroll) show(row int) {
	s.cursor = row
	if r := s.rows[row]; r.from < s.top || r.to > s.top+s.height {
		s.top = r.from - s.height/4
	}
	s.slide(0)
}

// resize keeps the selected row in sight.
func (s *scroll) resize(height int) {
	if height == s.height {
		return
	}
	if row := s.selected(); row >= 0 {
		s.top = max(s.top, s.rows[row].from-height+1)
	}
	s.height = height
	s.slide(0)
}

// replace takes new rows. If row is not -1, it is the cursor's and keeps its place in the window.
func (s *scroll) replace(rows []span, lines, row int) {
	if row >= 0 {
		s.top += rows[row].from - s.rows[s.cursor].from
		s.top = min(s.top, max(rows[row].to-1, 0))
		s.cursor = row
	}
	s.rows, s.lines = rows, lines
	s.cursor = max(min(s.cursor, len(rows)-1), 0)
	s.slide(0)
}
