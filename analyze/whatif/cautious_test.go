package whatif_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/whatif"
	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
)

// rereader has so many compactions on record, and reads 3,000 tokens again after each.
func rereader(compactions int) *st.Session {
	r := start("rereader", st.Sonnet).ask(100).read(3000, 0).ask(100)
	for range compactions {
		r.Compact("", st.Summary{Text: fill(200), NoUsage: true})
		r.size, r.cached = 10_200, 10_000
		r.ask(100).read(3000, 0).ask(100)
	}
	return r.Session
}

func TestTheCostOfCautionByArithmetic(t *testing.T) {
	const input, output, read, write = 3, 15, 0.3, 3.75 // Sonnet's, in dollars a million tokens
	sonnet := func() *run { return start("s", st.Sonnet) }
	// It is compacted once, and then has requests of 42,600 and 42,700 tokens.
	long := func() *st.Session { return sonnet().ask(30_000, 30_000, 100, 100).Session }
	// Five requests, the first of so many tokens, each bring back a fifth of what is then written once.
	fetching := func(first, tokens float64) float64 { return (5*first+2*tokens)*read + 500*output + tokens*write }
	at60k := whatif.Change{CompactAt: 60_000}
	for _, c := range []struct {
		name       string
		sessions   []*st.Session
		change     whatif.Change
		millionths float64
	}{
		{"no compaction on record", []*st.Session{long()}, at60k, fetching(42_600, 12_000) + 12_000*read},
		{"four on record are too few", []*st.Session{long(), rereader(4)}, at60k, fetching(42_600, 12_000) + 12_000*read},
		{"five on record give their mean", []*st.Session{long(), rereader(5)}, at60k, fetching(42_600, 3000) + 3000*read},
		{"nothing follows the compaction", []*st.Session{sonnet().ask(30_000, 30_000).Session}, at60k, 0},
		{
			// The plain replay ends at 52,700. With 12,000 more, the third request passes 60k, and
			// Pi summarises its summary, the second prompt, and the first 500 tokens of five results.
			"what is read again forces a compaction", []*st.Session{sonnet().ask(30_000, 30_000, 100, 10_000).Session}, at60k,
			fetching(42_600, 12_000) + 12_000*read + (2500+30_000+2500+450)*input + 2500*output,
		},
		{
			"half of a cut is fetched", []*st.Session{sonnet().ask(100).read(10_000, 0).ask(100, 100).Session}, whatif.Change{CapResults: 2000},
			12_205*read + 100*output + 4000*(write+read),
		},
		{"a lifetime drops nothing", []*st.Session{long()}, whatif.Change{Cache: whatif.LongCache}, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := replay(t, c.change, c.sessions...)
			if got := float64(r.Saving-r.CautiousSaving) * 1e6; r.Saving == 0 || math.Abs(got-c.millionths) > 20 {
				t.Errorf("caution takes %.0f millionths from a saving of %v, want %.0f", got, r.Saving, c.millionths)
			}
		})
	}
}

func TestAnEarlierCompactionIsNotAnAddedOne(t *testing.T) {
	r := start("s", st.Sonnet).ask(30_000, 30_000, 100).read(100, 0)
	r.Compact("", st.Summary{Text: fill(2500)}) // during a run, so Pi's own
	r.size, r.cached = 12_500, 10_000
	got := replay(t, whatif.Change{CompactAt: 60_000}, r.ask(100).Session)
	if got.Compactions.Predicted != 1 || got.Saving == 0 || got.CautiousSaving != got.Saving {
		t.Errorf("%+v compactions save %v to %v, want one compaction and one figure", got.Compactions, got.CautiousSaving, got.Saving)
	}
}

func TestBreakEvenOfACut(t *testing.T) {
	r := replay(t, whatif.Change{CapResults: 2000}, start("s", st.Sonnet).ask(100).read(10_000, 0).ask(100, 100).Session)
	// The cut saves 8,000 tokens. Fetching 4,000 costs those, and a request of 12,205 with a call of 100.
	want := 4000 * 8000 * (3.75 + 0.3) / (4000*(3.75+0.3) + 12_205*0.3 + 100*15)
	if got := analyze.OrZero(r.BreakEven); math.Abs(float64(got)-want) > 5 {
		t.Errorf("a break-even of %v tokens, want %.0f", got, want)
	}
}

func TestCautionNeverSavesMore(t *testing.T) {
	changes := []whatif.Change{{CompactAt: 2000, KeepRecent: 300}, {CapResults: 50}, {CompactAt: 3000, KeepRecent: 500, CapResults: 100}}
	for _, c := range changes {
		var costs []bool
		for seed := range uint64(20) {
			s, _ := st.Random(seed, 40, analyzetest.Now.Add(time.Hour))
			r := replay(t, c, s)
			if !(r.CautiousSaving <= r.Saving) {
				t.Errorf("seed %d, %v: saves %v to %v", seed, c.Args(), r.CautiousSaving, r.Saving)
			}
			costs = append(costs, r.CautiousSaving < r.Saving)
		}
		if !slices.Contains(costs, true) {
			t.Errorf("caution cost nothing under %v", c.Args())
		}
	}
}
