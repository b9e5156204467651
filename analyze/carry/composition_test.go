package carry_test

import (
	"reflect"
	"testing"

	"piscope/analyze"
	"piscope/analyze/carry"
	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
)

func compose(t *testing.T, s *st.Session) *carry.Composition {
	t.Helper()
	in, a := analyzetest.History(t, s), carry.NewAttribution(nil)
	c := carry.NewComposition(in.Branch(""), a, func(item analyze.Item) string { return string(item.Kind) })
	in.Scan(a, c)
	return c
}

func TestAPointListsWhatItsBranchAdded(t *testing.T) {
	s := attributionSession()
	s.User(tokens(100))
	fork := s.Reply(st.Reply{Text: tokens(50), Usage: round.Price(1000, 50, 0, 0)}) // line 4
	s.User(tokens(700))
	s.Reply(st.Reply{Text: tokens(10), Usage: round.Price(1750, 10, 0, 0)})
	s.BranchTo(fork)
	s.User(tokens(200)) // line 7
	s.Reply(st.Reply{Text: tokens(10), Usage: round.Price(1250, 10, 0, 0)})
	c := compose(t, s)
	if len(c.Points) != 2 || c.Elsewhere != 1 {
		t.Fatalf("%d points and %d requests elsewhere, want 2 and 1", len(c.Points), c.Elsewhere)
	}
	want := []carry.Addition{{Title: "user", Line: 7, Tokens: 200}, {Title: "reply", Line: 4, Tokens: 50}}
	if p := c.Points[1]; p.Change != 250 || !reflect.DeepEqual(p.Added, want) {
		t.Errorf("a change of %d from %v, want 250 from %v", p.Change, p.Added, want)
	}
}

func TestASampleKeepsTheLargestSteps(t *testing.T) {
	s, sent := attributionSession(), 0
	for request := 1; request <= 3000; request++ {
		size := 10
		if request >= 1500 && request < 1503 { // a sample of one in three would have only one
			size = 500
		}
		s.User(tokens(size))
		sent += size + 1
		s.Reply(st.Reply{Text: tokens(1), Usage: round.Price(sent, 1, 0, 0)})
	}
	points := compose(t, s).Points
	var steep []int
	for _, p := range points {
		if p.Change == 501 {
			steep = append(steep, p.Request)
		}
	}
	if want := []int{1500, 1501, 1502}; len(points) > 1100 || !reflect.DeepEqual(steep, want) {
		t.Errorf("%d points with steps at %v, want about 1,000 with %v", len(points), steep, want)
	}
}
