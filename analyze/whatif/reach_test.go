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
func randomHistory(t *testing.T) *History {
	t.Helper()
	var sessions []*st.Session
	for seed := range tapesPerTask + 20 {
		s, _ := st.Random(uint64(seed), 2+seed%20, analyzetest.Now.Add(time.Duration(seed)*24*time.Hour))
		sessions = append(sessions, s)
	}
	h := NewHistory(Options{Models: analyze.Models{Lookup: analyzetest.Model}, Policy: analyzetest.Policy, Zone: time.UTC, Redactor: redact.New()})
	analyzetest.History(t, sessions...).Scan(h)
	return h
}

func TestASparedSessionWouldReplayAsRecorded(t *testing.T) {
	h := randomHistory(t)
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
