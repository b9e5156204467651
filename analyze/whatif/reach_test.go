package whatif

import (
	"reflect"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/internal/analyzetest"
	"piscope/internal/record"
	"piscope/internal/redact"
	st "piscope/internal/sessiontest"
)

// randomHistory has sessions of many lengths, more than fill a task.
func randomHistory(t *testing.T, prepare func(*History)) (*History, analyze.Total) {
	t.Helper()
	var sessions []*st.Session
	for seed := range tapesPerTask + 20 {
		s, _ := st.Random(uint64(seed), 2+seed%20, analyzetest.Now.Add(time.Duration(seed)*24*time.Hour))
		sessions = append(sessions, s)
	}
	h := NewHistory(Options{Models: analyze.Models{Lookup: analyzetest.Model}, Policy: analyzetest.Policy, Zone: time.UTC, Redactor: redact.New()})
	prepare(h)
	return h, analyzetest.History(t, sessions...).Scan(h)
}

func TestASparedSessionWouldReplayAsRecorded(t *testing.T) {
	h, _ := randomHistory(t, func(*History) {})
	for _, c := range []Change{
		{CompactAt: 1500}, {CompactAt: 3000, CapResults: 250}, {CapResults: 200}, {Cache: ShortCache},
		{Warming: record.WarmOff}, {Warming: record.WarmIdle}, {Warming: record.WarmStreaming, CompactAt: 60_000},
	} {
		spared := 0
		for _, tape := range h.tapes {
			if !tape.reach.spares(&c) {
				continue
			}
			spared++
			r := replay{tape: tape, trial: &trial{Change: c}}
			if r.run(); !reflect.DeepEqual(r.out, outcome{}) {
				t.Errorf("%v is said to spare %s, and changes it by %+v", c.Args(), tape.session.ID, r.out)
			}
		}
		if spared == 0 {
			t.Errorf("%v spares no session, so nothing was checked", c.Args())
		}
	}
}

func TestTrialsStartedEarlyGiveTheSameResult(t *testing.T) {
	late, total := randomHistory(t, func(*History) {})
	early, _ := randomHistory(t, func(h *History) {
		h.expected = func([]*tape) []Change { return []Change{{CapResults: 50}} }
	})
	if early.running.Wait(); len(early.tasks[0].outcomes) == 0 {
		t.Fatal("no trial started during the scan")
	}
	for _, c := range []Change{{CapResults: 50}, {CapResults: 100}} {
		want, got := late.Predict(total, c), early.Predict(total, c)
		if got.Saving != want.Saving || got.Predicted != want.Predicted || got.Saving == 0 {
			t.Errorf("%v saves %v, and %v when tried after the scan", c.Args(), got.Saving, want.Saving)
		}
	}
}
