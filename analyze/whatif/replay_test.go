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

// A run is a session whose provider counts exactly chars/4 and caches each whole
// request, so that every cost is a sum of products. Replies are free of output.
type run struct {
	*st.Session
	model        st.Model
	size, cached int
}

var gemini = st.Model{Provider: "google", ID: "gemini-2.5-flash", API: "google-generative-ai", Rates: st.Rates{Input: 0.3, Output: 2.5, CacheRead: 0.03}}

func fill(tokens int) string { return strings.Repeat("abcd", tokens) }

// start gives a session a prompt of 10,000 tokens, and tools of 1,000 each.
func start(id string, m st.Model, tools ...string) *run {
	r := &run{Session: st.New(id, "/work", analyzetest.Now), model: m, size: 10_000 + 1000*len(tools)}
	system := st.System{Sections: []st.Section{{Name: "rules", Text: fill(10_000)}}}
	for _, name := range tools {
		description := strings.Repeat("d", 4000-len(`{"name":"","description":"","parameters":{}}`)-len(name))
		system.Tools = append(system.Tools, st.Tool{Name: name, Description: description})
	}
	r.Model(m)
	r.System(system)
	return r
}

func (r *run) reply() st.Reply {
	usage := r.model.Price(0, 0, r.cached, r.size-r.cached)
	if r.model.Rates.CacheWrite == 0 {
		usage = r.model.Price(r.size-r.cached, 0, r.cached, 0)
	}
	r.cached = r.size
	return st.Reply{Usage: usage, Duration: time.Second}
}

// ask adds a prompt of so many tokens, and its request.
func (r *run) ask(tokens ...int) *run {
	for _, n := range tokens {
		r.User(fill(n))
		r.size += n
		r.Reply(r.reply())
	}
	return r
}

// read adds a request that makes a call of five tokens, and the call's result.
func (r *run) read(tokens int, takes time.Duration) *run {
	r.Run(r.reply(), st.Step{Tool: "read", Args: st.Object("path", "a.txt"), Result: st.Result{Text: fill(tokens), Duration: takes}})
	r.size += 5 + tokens
	return r
}

// pause outlasts the five-minute cache.
func (r *run) pause(d time.Duration) *run {
	r.Wait(d)
	r.cached = 0
	return r
}

func newHistory() *whatif.History {
	return whatif.NewHistory(whatif.Options{
		Models: analyze.Models{Lookup: analyzetest.Model}, Policy: analyzetest.Policy, Zone: time.UTC, Redactor: redact.New(),
	})
}

func replay(t *testing.T, c whatif.Change, sessions ...*st.Session) whatif.Result {
	t.Helper()
	h := newHistory()
	return h.Result(analyzetest.History(t, sessions...).Scan(h), c)
}

func TestSavingsByArithmetic(t *testing.T) {
	// Sonnet's rates, in dollars a million tokens.
	const input, output, read, write, hourWrite = 3, 15, 0.3, 3.75, 6
	sonnet := func(tools ...string) *run { return start("s", st.Sonnet, tools...) }
	warmed := func() *run {
		r := sonnet().ask(30_000).read(1000, 0)
		r.Wait(269 * time.Second)
		r.Usage("cache_warm", st.Sonnet.Price(0, 1, 40_000, 0))
		r.Wait(2 * time.Minute)
		r.Reply(r.reply())
		return r
	}
	for _, c := range []struct {
		name       string
		run        *run
		change     whatif.Change
		millionths float64
	}{
		{
			"Haiku has a third of each rate", sonnet().ask(1000, 1000), whatif.Change{Model: "anthropic/claude-haiku-4-5"},
			(12_000*write + 11_000*read) * 2 / 3,
		},
		{
			"a long cache outlasts ten minutes", sonnet().ask(10_000).pause(10 * time.Minute).ask(1000), whatif.Change{Cache: whatif.LongCache},
			41_000*write - 21_000*hourWrite - 20_000*read,
		},
		{
			"a long cache does not outlast two hours", sonnet().ask(10_000).pause(2 * time.Hour).ask(1000), whatif.Change{Cache: whatif.LongCache},
			41_000 * (write - hourWrite),
		},
		{
			"a miss that no pause explains happens again", sonnet().ask(10_000).pause(time.Second).ask(1000), whatif.Change{Cache: whatif.LongCache},
			41_000 * (write - hourWrite),
		},
		{"Gemini ignores the lifetime", start("s", gemini).ask(10_000).pause(10 * time.Minute).ask(1000), whatif.Change{Cache: whatif.LongCache}, 0},
		{
			"a cut result is written once and read twice", sonnet().ask(100).read(10_000, 0).ask(100, 100, 100), whatif.Change{CapResults: 2000},
			8000 * (write + 2*read),
		},
		{
			"one server of two", sonnet("mcp__a__x", "mcp__b__x", "read_mcp_resource").ask(100, 100), whatif.Change{Without: []string{"a"}},
			1000 * (write + read),
		},
		{
			"a server whose name holds two underscores", sonnet("mcp__a__b__x", "mcp__a__c__x").ask(100, 100), whatif.Change{Without: []string{"a__b"}},
			1000 * (write + read),
		},
		{
			"the last server takes the resource tools", sonnet("mcp__a__x", "read_mcp_resource").ask(100, 100), whatif.Change{Without: []string{"a"}},
			2000 * (write + read),
		},
		{
			// The second reply passes 60k. Pi summarises the first 30k, and keeps the second.
			"one compaction", sonnet().ask(30_000, 30_000, 100, 100), whatif.Change{CompactAt: 60_000},
			(70_000+70_100)*read + 200*write - // as recorded
				((30_000+450)*input + 2500*output + (10_000+42_600)*read + (32_600+100)*write),
		},
		{"with no warming a slow call loses the cache", warmed(), whatif.Change{Warming: record.WarmOff}, 40_000*read + output - 40_000*(write-read)},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := replay(t, c.change, c.run.Session)
			if got := float64(r.Saving) * 1e6; math.Abs(got-c.millionths) > 20 { // a few tokens of rounding
				t.Errorf("a saving of %.0f millionths, want %.0f", got, c.millionths)
			}
			var parts analyze.Dollars
			for _, part := range r.Parts {
				parts += part.Saving
			}
			if math.Abs(float64(parts-r.Saving)) > 1e-9 || math.Abs(float64(r.Recorded.Cost-r.Predicted.Cost-r.Saving)) > 1e-9 {
				t.Errorf("the parts save %v and the whole %v, from %v to %v", parts, r.Saving, r.Recorded.Cost, r.Predicted.Cost)
			}
		})
	}
}

func TestAChangeOfNothingPredictsTheRecord(t *testing.T) {
	const beyond = 1 << 30
	for seed := range uint64(40) {
		s, _ := st.Random(seed, 60, analyzetest.Now)
		fork := s.Fork("fork", s.Leaf(), s.Now().Add(time.Hour))
		fork.User("Go on.")
		fork.Reply(st.Reply{Text: "Done."})
		for _, c := range []whatif.Change{{CapResults: beyond}, {CompactAt: beyond}, {Without: []string{"absent"}}, {Cache: whatif.ShortCache}} {
			r := replay(t, c, s, fork)
			if r.Recorded.Cost == 0 || r.Saving != 0 || r.Predicted != r.Recorded {
				t.Errorf("seed %d, %v: recorded %+v, predicted %+v", seed, c.Args(), r.Recorded, r.Predicted)
			}
		}
	}
}

func TestAForkSavesOnlyOnItsOwnRequests(t *testing.T) {
	parent := start("parent", st.Sonnet).ask(100).read(10_000, 0).ask(100)
	fork := &run{parent.Fork("fork", parent.Leaf(), parent.Now()), st.Sonnet, parent.size, parent.cached}
	fork.ask(100)
	r := replay(t, whatif.Change{CapResults: 2000}, parent.Session, fork.Session)
	if want := 8000 * (3.75 + 0.3) / 1e6; math.Abs(float64(r.Saving)-want) > 1e-5 || r.CutResults != 1 {
		t.Errorf("%d cuts save %v, want one that saves %v", r.CutResults, r.Saving, want)
	}
}

func TestAChangeThatDoesNothingSaysSo(t *testing.T) {
	r := replay(t, whatif.Change{Cache: whatif.LongCache, Warming: record.WarmIdle}, start("s", gemini).ask(100).Session)
	for _, want := range []string{"--cache does nothing", "--warming does nothing"} {
		if !slices.ContainsFunc(r.Notes, func(note string) bool { return strings.Contains(note, want) }) {
			t.Errorf("no note says %q: %q", want, r.Notes)
		}
	}
}

func TestUnpricedTokensSaveOnlyAnEstimate(t *testing.T) {
	subscription := st.Sonnet
	subscription.Rates = st.Rates{CacheWrite: math.SmallestNonzeroFloat64} // it reports writes, at no cost
	r := replay(t, whatif.Change{CapResults: 2000}, start("s", subscription).ask(100).read(10_000, 0).ask(100).Session)
	if want := 8000 * 3.75 / 1e6; r.Saving != 0 || r.Estimate == nil || math.Abs(float64(r.Estimate.Saving)-want) > 1e-5 {
		t.Errorf("saves %v, and an estimate of %+v; want only an estimate of %v", r.Saving, r.Estimate, want)
	}
}

func TestDelegatedSpendIsNotReplayed(t *testing.T) {
	s := start("s", st.Sonnet).ask(100)
	s.Run(s.reply(), st.Step{Tool: "helper", Result: st.Result{Text: "ok", Usage: st.Opus.Price(200_000, 0, 0, 0)}})
	r := replay(t, whatif.Change{Model: "anthropic/claude-haiku-4-5"}, s.Session)
	if len(r.NotReplayed) != 1 || r.NotReplayed[0].Key != string(whatif.SkipDelegated) || r.NotReplayed[0].Cost != 1 || r.Predicted.Cost < 1 {
		t.Errorf("not replayed: %+v, predicted %v; want the dollar that was delegated", r.NotReplayed, r.Predicted.Cost)
	}
}
