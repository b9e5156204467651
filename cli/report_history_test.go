package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/analyze/why"
	st "piscope/internal/sessiontest"
	"piscope/render"
	"piscope/report"
	"piscope/report/page"
)

func TestSummariesOfAHistoryAgreeWithWhy(t *testing.T) {
	var random []*st.Session
	for seed := range uint64(6) {
		s, _ := st.Random(seed, 150, testNow.AddDate(0, 0, -int(seed)-2))
		random = append(random, s)
	}
	var tips, excused int
	for _, sh := range []shell{demoShell(t), historyShell(t, random...)} {
		h := reportData(t, sh, "--keep", "everything").History // some advice rests on text
		files := make(map[string]string)                       // by name, as the page shortens home directories
		for _, row := range runJSON[spend.SessionsResult](t, sh, "sessions", "-A", "--limit", "0").Rows {
			files[filepath.Base(row.File)] = row.File
		}
		for i, row := range h.Sessions.Rows {
			if h.Links[i] == nil {
				continue
			}
			got, want := h.Links[i].Summary, runJSON[why.Result](t, sh, "why", files[filepath.Base(row.File)])
			if row.Tokens != want.Tokens {
				if excused++; got.LeftOut == (why.LeftOut{}) {
					t.Errorf("%s: %+v in the history and %+v alone, with no reason given", row.File, row.Tokens, want.Tokens)
				}
				continue
			}
			tips += len(got.Tips)
			if got, want := summaryLines(got, h.Words), whyLines(want); !slices.Equal(got, want) {
				t.Errorf("%s: the page has\n%s\nand why\n%s", row.File, strings.Join(got, ""), strings.Join(want, ""))
			}
		}
	}
	if tips == 0 || excused == 0 {
		t.Errorf("%d tips were compared, and %d sessions differed: the histories should have both", tips, excused)
	}
}

func summaryLines(s *page.Summary, words []string) (lines []string) {
	for _, r := range s.Sources {
		lines = append(lines, fmt.Sprintln(words[r.Title], render.FormatCost(r.Cost), r.Sent, render.FormatPercent(r.Share)))
	}
	for _, r := range s.Items {
		lines = append(lines, fmt.Sprintln(render.FormatCost(r.Cost), r.Tokens, r.Requests, r.Line))
	}
	for _, r := range s.Tips {
		lines = append(lines, fmt.Sprintln(words[r.Step], words[r.Whatif], render.FormatCost(r.Saving), render.FormatCost(r.UnpricedSaving), r.Line))
	}
	return append(lines, fmt.Sprint(s.TipCount))
}

// whyLines leaves out the titles of items and the evidence of tips, which can name a command.
func whyLines(r why.Result) (lines []string) {
	// What is unused is known only at the end of the history, so a summary does not say.
	r.Advice = slices.DeleteFunc(r.Advice, func(a why.Advice) bool { return strings.HasPrefix(a.Rule, "unused-") })
	money := func(d analyze.Dollars) string { return render.FormatCost(float64(d)) }
	cost := func(b why.Expense) string { return money(pick(r.RankedBy == "estimate", b.Estimate, b.Cost)) }
	for _, s := range r.Sources {
		lines = append(lines, fmt.Sprintln(report.SourceTitle(s.Kind, strings.Replace(s.Name, "/home/dev", "~", 1)), cost(s.Expense), s.Tokens, render.FormatPercent(s.Share)))
	}
	for _, item := range analyze.First(r.Items, 5) {
		lines = append(lines, fmt.Sprintln(cost(item.Expense), item.Item.Tokens, item.Requests, item.Line))
	}
	for _, a := range analyze.First(r.Advice, 5) {
		lines = append(lines, fmt.Sprintln(a.Step, strings.Join(a.Whatif, " "), money(analyze.OrZero(a.Saving)), money(analyze.OrZero(a.UnpricedSaving)), analyze.OrZero(a.Line)))
	}
	return append(lines, fmt.Sprint(len(r.Advice)))
}
