package work

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"piscope/internal/record"
)

// The judge is a plain search, onward from the last answer, of a reply whose ids repeat.
func TestResultsInAnyOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		const calls = 8
		ids, b := 1+r.IntN(4), &Batch{waiting: calls}
		for i := range calls {
			b.Calls = append(b.Calls, Call{ID: strconv.Itoa(r.IntN(ids)), Line: i})
		}
		next := 0
		for range 3 * calls {
			id, want, got := strconv.Itoa(r.IntN(ids+r.IntN(2))), -1, -1
			for n := 0; n < calls && want < 0; n++ {
				if call := b.Calls[(next+n)%calls]; call.Status == "" && call.ID == id {
					want, next = call.Line, call.Line+1
				}
			}
			if call := b.take(id); call != nil {
				got, call.Status = call.Line, record.CallOK
			}
			if got != want {
				t.Fatalf("%s answered call %d of %+v, want %d", id, got, b.Calls, want)
			}
		}
	}
}
