package browsertest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/tidwall/gjson"

	st "piscope/internal/sessiontest"
)

// rows gives some cells of each row of a table, sorted.
func (p *tab) rows(selector string, cells ...int) []string {
	p.t.Helper()
	return evalIn[[]string](p, fmt.Sprintf("[...document.querySelectorAll(%s)].map((r) => %s.map((i) => r.cells[i].textContent).join(' ')).sort()",
		st.JSON(selector+" tbody tr"), st.JSON(cells)))
}

// spelled words each row of a command's JSON as r, with the page's own formats.
func (p *tab) spelled(result, script string) []string {
	p.t.Helper()
	return evalIn[[]string](p, fmt.Sprintf("(%s.rows ?? []).map((r) => [%s].join(' ')).sort()", result, script))
}

func TestScopeAgreesWithTheCommands(t *testing.T) {
	t.Parallel()
	sh := demoShell(t)
	p := openTab(t, saveReport(t, sh))
	models := p.texts("#scope-model option")[1:]
	cases := map[string]string{
		"workspace=~/harbor":                  "--workspace /home/dev/harbor",
		"since=2026-06-17":                    "--since 2026-06-17",
		"until=2026-06-26":                    "--until 2026-06-26",
		"workspace=~/notes&since=2026-06-11":  "--workspace /home/dev/notes --since 2026-06-11",
		"until=2026-07-05&model=" + models[0]: "--until 2026-07-05 --model " + models[0],
	}
	for _, model := range models {
		cases["model="+model] = "--model ^" + model + "$"
	}
	for fragment, flags := range cases {
		p.visit(fragment)
		evalIn[bool](p, "document.querySelectorAll('#sessions button, #spend button, #tools button').forEach((b) => /^Show more/.test(b.textContent) && b.click()), true")
		flags += pick(strings.Contains(flags, "--workspace"), "", " -A")
		run := func(command string) string { return sh.ok(t, strings.Fields(command+" --json "+flags)...) }
		const spent = "fmt.spend(r), fmt.tokens(r.tokens.total)"
		stats := `{rows: [` + run("stats") + `]}`
		tiles := []string{strings.Join(p.texts("#summary .in-scope .tile strong"), " ")}
		for what, pair := range map[string][2][]string{
			"models":   {p.rows("#by-model", 1, 2, 3), p.spelled(run("usage --by model"), spent+", fmt.count(r.requests)")},
			"projects": {p.rows("#by-workspace", 0, 1, 2), p.spelled(run("usage --by workspace"), "r.key.replace('/home/dev', '~'), "+spent)},
			"sessions": {p.rows("#session-table", 0, 2, 3, 4, 5, 9), p.spelled(run("sessions --limit 0"), "r.shortId, "+spent+", r.messages, r.errors, fmt.time(r.lastActivity)")},
			"tools":    {p.rows("#tools .in-scope", 0, 1, 2, 3), p.spelled(run("tools --limit 0"), "r.name, r.calls, r.errors, fmt.percent(r.errorRate.rate)")},
			"summary":  {tiles, p.spelled(stats, spent+", r.sessionCount, r.requests, r.toolCalls.total, fmt.percent(r.cache.readShare.rate)")},
		} {
			if !slices.Equal(pair[0], pair[1]) || len(pair[0]) == 0 && what != "tools" {
				t.Errorf("#%s, %s:\n got %q\nwant %q", fragment, what, pair[0], pair[1])
			}
		}
	}
}

func TestScopeControls(t *testing.T) {
	t.Parallel()
	long, short := twoDays()
	sh := historyShell(t, long, short)
	p := openTab(t, saveReport(t, sh))
	p.choose("#scope-workspace", "apples")
	evalIn[bool](p, "((e) => (e.value = '2026-07-04', e.dispatchEvent(new Event('change'))))(document.querySelector('#scope-since'))")
	p.click("nav a[href='#why']")
	p.reload()
	p.wantInView("#why")
	p.wantText("#summary .tile", "$5.00")
	p.wantText("#spend .legend", "$5.00")
	p.wantText("#why .notice", "covers the whole history")
	command := strings.Fields(p.texts("#why .notice .command")[0])
	flags := command[2:slices.Index(command, "--output")]
	if got := gjson.Get(sh.ok(t, append([]string{"usage", "--json"}, flags...)...), "cost").Num; got != 5 {
		t.Errorf("%q selects $%v, want $5", command, got)
	}
	p.click("#scope-clear")
	p.wantText("#summary .tile", "$28.00")
	p.back()
	p.wantText("#summary .tile", "$5.00")
}

func TestBarAndLegendNarrowTheScope(t *testing.T) {
	t.Parallel()
	long, short := twoDays()
	eachHand(t, saveReport(t, historyShell(t, long, short)), func(p *tab, use func(string)) {
		const bar = "#spend-chart .spend-bar:last-of-type"
		if strings.Contains(p.t.Name(), "touch") {
			use(bar)
			p.wantText(".tooltip:not([hidden])", "2026-07-04: $25.00")
			p.want(`((a, b) => a.top >= b.bottom - 1 || a.bottom <= b.top + 1)(...['.tooltip', '#spend-chart'].map((s) => document.querySelector(s).getBoundingClientRect()))`)
		}
		use(pick(strings.Contains(p.t.Name(), "keyboard"), "#spend-chart", bar)) // the cursor starts at the last bar
		p.wantText("#summary .tile", "$25.00")
		if got := p.rows("#session-table", 0, 2); !slices.Equal(got, []string{"aaaaaaaa $5.00", "bbbbbbbb $20.00"}) {
			p.t.Errorf("the sessions are %q", got)
		}
		use("#spend .legend a[href*=quince]")
		p.wantText("#summary .tile", "$20.00")
		p.back()
		use("#session-table a[href='#session=aaaaaaaa']")
		p.wantCosts("#sheet-days", "2026-07-03 $3.00", "2026-07-04 $5.00")
		use("#sheet-days a")
		p.wantText("#summary .tile", "$3.00")
		p.wantInView("#spend-chart")
	})
}

func TestBarsOnAPhoneAreWideEnough(t *testing.T) {
	t.Parallel()
	long, short := twoDays()
	old := st.New("cccccccc-3", "/w", long.Now().AddDate(0, -2, 0))
	old.Reply(st.Reply{Text: "done", Usage: st.Dollars(1)})
	p := openTab(t, saveReport(t, historyShell(t, long, short, old)))
	p.wantText("#spend h3", "per day")
	p.do(chromedp.EmulateViewport(390, 800))
	p.wantText("#spend h3", "per week")
	p.want("document.querySelector('.spend-cursor').getAttribute('width') >= 20")
	p.enter("#spend-chart")
	p.wantText("#spend h3", "per day")
	p.wantText("#summary .tile", "$28.00")
}

func TestTwoPeople(t *testing.T) {
	t.Parallel()
	team := t.TempDir()
	for i, who := range []struct{ folder, user string }{{"front", "quillon"}, {"back", "marzipan"}} {
		s := st.New(fmt.Sprint("aaaaaaa", i), "/home/"+who.user+"/work/api", time.Date(2026, 7, 1+i, 12, 0, 0, 0, time.UTC))
		s.Reply(st.Reply{Text: "done", Usage: st.Dollars(i + 1)})
		for _, folder := range []string{who.folder, "copy/home/" + who.user} {
			_, err := s.Save(filepath.Join(team, folder))
			must(t, err)
		}
	}
	for targets, want := range map[string][3]string{
		"copy":                                 {"person 1", "person 2", "report copy --workspace ~"},
		"front back":                           {"front", "back", "report back --output"},
		"copy/home/quillon copy/home/marzipan": {"person 1", "person 2", "report ~ --output"},
	} {
		people := want[:2]
		path := saveReport(t, shell{Cwd: team}, strings.Fields(targets)...)
		html, err := os.ReadFile(path)
		must(t, err)
		wantAbsent(t, string(html), "quillon", "marzipan")
		p := openTab(t, path)
		p.wantCosts("#by-workspace", "~/work/api ("+people[1]+") $2.00", "~/work/api ("+people[0]+") $1.00")
		p.choose("#scope-person", people[1])
		p.wantText("#summary .tile", "$2.00")
		p.wantText("#why .command", want[2])
	}
}

func TestReturnToTheSameRow(t *testing.T) {
	t.Parallel()
	var sessions []*st.Session
	for i := range 40 {
		s := st.New(fmt.Sprintf("a%07d", i), "/w", time.Date(2026, 7, 1, i, 0, 0, 0, time.UTC))
		s.Run(st.Reply{Usage: st.Dollars(1)}, st.Step{Tool: "read", Result: st.Result{Text: "some text"}})
		s.Reply(st.Reply{Text: "done", Usage: st.Dollars(1)})
		sessions = append(sessions, s)
	}
	eachHand(t, saveReport(t, historyShell(t, sessions...)), func(p *tab, use func(string)) {
		use("#session-table > div > button")
		use("#why a[href^='#source=']")
		for _, row := range []string{"#source-detail .place", "#session-table tr:nth-child(30) a"} {
			for _, leave := range []func(){p.back, func() { use("#sheet-close") }} {
				top := p.centre(row)[1]
				use(row)
				p.wantMatch("#sheet[open]")
				leave()
				p.want(fmt.Sprintf("((e, r = e?.getClientRects()[0]) => e === document.activeElement && Math.abs(r.y + r.height / 2 - %v) < 2)(%s)", top, firstMatch(row)))
			}
		}
	})
}

func TestSessionsFilterIsInTheAddress(t *testing.T) {
	t.Parallel()
	long, short := twoDays()
	p := openTab(t, saveReport(t, historyShell(t, long, short)))
	p.click("#session-filter")
	p.do(chromedp.KeyEvent("beans"))
	p.want("location.hash === '#find=beans'")
	p.visit("find=apples")
	p.wantCosts("#session-table", "aaaaaaaa long")
}
