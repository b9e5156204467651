package why_test

import (
	"testing"

	"piscope/analyze"
	"piscope/analyze/why"
	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
	"piscope/report"
)

func TestAFewDollarsDoNotRankUnpricedWork(t *testing.T) {
	for want, unpriced := range map[analyze.Measure]st.Model{
		analyze.ByEstimate: {Provider: flatModel.Provider, ID: flatModel.ID},
		analyze.ByTokens:   {Provider: "local", ID: "homemade"},
	} {
		// The prompt goes with 21 requests. The larger result goes only with the last, which alone has a cost.
		r := plainRun(10_000)
		r.Model(unpriced)
		for range 19 {
			r.Reply(st.Reply{Usage: unpriced.Price(10_000, 0, 0, 0)})
		}
		r.Run(st.Reply{Usage: unpriced.Price(10_000, 0, 0, 0)}, st.Step{Tool: "read", Args: st.Object("path", "p"), Result: st.Result{Text: fill(30_000)}})
		r.Reply(st.Reply{Usage: flatModel.Price(40_005, 0, 0, 0)})

		w := why.New(why.Options{Items: 1, Options: replayOptions})
		got := w.Result(analyzetest.History(t, r.Session).Scan(w), report.Phrasing(nil))
		if got.RankedBy != want || got.Sources[0].Kind != analyze.PromptText || got.Items[0].Kind != analyze.PromptText || got.Sources[0].Tokens != 210_000 {
			t.Errorf("want the prompt first by %s; got %+v and %+v by %s", want, got.Sources[0], got.Items[0], got.RankedBy)
		}
	}
}
