package whatif_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/whatif"
	"piscope/internal/analyzetest"
	"piscope/internal/record"
	"piscope/internal/redact"
	st "piscope/internal/sessiontest"
)

const (
	sonnetKey = "anthropic/claude-sonnet-4-6"
	day       = 24 * time.Hour
)

// grow adds so many rounds of 14,000 tokens and nine requests.
func (r *run) grow(rounds int) *run {
	for range rounds {
		r.read(12_000, 0).ask(slices.Repeat([]int{250}, 8)...)
	}
	return r
}

func TestTheThresholdIsTheHighestThatKeepsMostOfTheSaving(t *testing.T) {
	s := start("s", st.Sonnet).ask(100).grow(30).Session
	r := replay(t, whatif.Change{}, s)
	var best analyze.Dollars
	for _, point := range r.Curve {
		alone := replay(t, whatif.Change{CompactAt: point.CompactAt}, s)
		if math.Abs(float64(point.Saving-alone.Saving))+math.Abs(float64(point.CautiousSaving-alone.CautiousSaving)) > 1e-9 ||
			point.AddedCompactions != alone.Compactions.Predicted {
			t.Errorf("the curve has %+v, and its replay saves %v to %v in %+v", point, alone.CautiousSaving, alone.Saving, alone.Compactions)
		}
		best = max(best, alone.CautiousSaving)
	}
	at := slices.IndexFunc(r.Curve, func(p whatif.Point) bool { return p.CautiousSaving >= 0.6*best })
	if len(r.Curve) != 6 || at < 1 || r.Curve[at].CautiousSaving == best {
		t.Fatalf("the curve offers no choice: %+v", r.Curve)
	}
	if want := r.Curve[at]; !slices.Equal(r.Args, want.Args) || !slices.Equal(want.Planned, []string{sonnetKey}) {
		t.Errorf("the plan is %v, want %+v", r.Args, want)
	}
}

func TestAModelThatLosesGetsNoThreshold(t *testing.T) {
	// Haiku's session ends just after a compaction would be paid for.
	loser := start("b", st.Haiku).ask(30_000, 30_000, 100).Session
	if lost := replay(t, whatif.Change{CompactAt: 60_000}, loser).Saving; lost >= 0 {
		t.Fatalf("compacting the short session saves %v", lost)
	}
	c := replay(t, whatif.Change{}, start("a", st.Sonnet).ask(100).grow(20).Session, loser).Change
	if len(c.CompactModelAt) != 1 || c.Threshold(sonnetKey) == 0 {
		t.Errorf("the plan is %v", c.Args())
	}
}

func TestOnlyRecentWorkMakesAPlan(t *testing.T) {
	for age, want := range map[time.Duration]bool{29 * day: true, 31 * day: false} {
		old := func() *run { return start("old", st.Sonnet, "mcp__idle__x").ask(100).grow(20) }
		later := start("later", st.Sonnet).pause(age).ask(100, 100)
		if r := replay(t, whatif.Change{}, old().Session, later.Session); len(r.Plans) > 0 != want {
			t.Errorf("work that is %v old gives the plan %v", age, r.Args)
		}
		// A session that is resumed on another model has old work too.
		resumed := old().pause(age)
		resumed.Model(st.Haiku)
		resumed.model = st.Haiku
		if r := replay(t, whatif.Change{}, resumed.ask(100).Session); r.Change.Threshold(sonnetKey) > 0 != want {
			t.Errorf("resumed after %v, the session gives the plan %v", age, r.Args)
		}
	}
}

func TestAPlanHasItsRecentAndItsWholeSaving(t *testing.T) {
	long := func(id string, after time.Duration) *st.Session {
		return start(id, st.Sonnet).pause(after).ask(100).grow(20).Session
	}
	r := replay(t, whatif.Change{}, long("old", 0), long("new", 60*day))
	if r.Recent == nil || r.Saving <= 0 {
		t.Fatalf("the plan %v saves %v, and recently %v", r.Args, r.Saving, r.Recent)
	}
	if math.Abs(float64(2*r.Recent.Saving-r.Saving))+math.Abs(float64(2*r.Recent.Recorded-r.Recorded.Cost)) > 1e-6 {
		t.Errorf("of two equal sessions that save %v of %v, the recent one has %+v", r.Saving, r.Recorded.Cost, r.Recent)
	}
}

func TestAPlanThatIsAppliedIsNotOfferedAgain(t *testing.T) {
	s := start("s", st.Sonnet).ask(100).grow(30).Session
	planned := replay(t, whatif.Change{}, s).Change.CompactModelAt[sonnetKey]
	for inForce, want := range map[int64]int64{400_000: planned, planned: 0, 70_000: 0} {
		h := whatif.NewHistory(whatif.Options{
			Models: analyze.Models{Lookup: analyzetest.Model}, Zone: time.UTC, Redactor: redact.New(),
			Policy: func(model, workspace string) record.Policy {
				p := analyzetest.Policy(model, workspace)
				p.Reserve = 1_000_000 - inForce
				return p
			},
		})
		if r := h.Result(analyzetest.History(t, s).Scan(h), whatif.Change{}); r.Change.Threshold(sonnetKey) != want {
			t.Errorf("with %d in force the plan is %v, want a threshold of %d", inForce, r.Args, want)
		}
	}
}

func TestAModelWithNoKnownWindowGetsANote(t *testing.T) {
	private := st.Sonnet
	private.Provider, private.ID = "acme", "large"
	r := replay(t, whatif.Change{}, start("s", private).ask(100).grow(20).Session)
	if len(r.Plans) != 0 || len(r.Notes) != 1 || !strings.Contains(r.Notes[0], "acme/large") {
		t.Errorf("the plan is %v, with the notes %q", r.Args, r.Notes)
	}
}

func TestAThresholdAppliesToItsModelAlone(t *testing.T) {
	sonnet, haiku := start("a", st.Sonnet).ask(100).grow(10).Session, start("b", st.Haiku).ask(100).grow(10).Session
	got := replay(t, whatif.Change{CompactAt: 80_000, CompactModelAt: map[string]int64{sonnetKey: 110_000, "acme/typo": 60_000}}, sonnet, haiku)
	want := replay(t, whatif.Change{CompactAt: 110_000}, sonnet).Saving + replay(t, whatif.Change{CompactAt: 80_000}, haiku).Saving
	if math.Abs(float64(got.Saving-want)) > 1e-9 || !strings.Contains(strings.Join(got.Notes, ""), "acme/typo") {
		t.Errorf("saves %v, want %v; notes %q", got.Saving, want, got.Notes)
	}
}
