package spend_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"piscope/analyze/spend"
	"piscope/internal/analyzetest"
)

// Times in these files are seconds after noon, and each token costs a cent.
var noon = time.Date(2026, 7, 1, 12, 0, 0, 0, time.UTC).UnixMilli()

func at(second int) int64 { return noon + int64(second)*1000 }

func stamp(second int) string { return time.UnixMilli(at(second)).UTC().Format(time.RFC3339) }

func used(tokens int) string {
	return fmt.Sprintf(`"usage":{"input":%d,"cost":{"total":%g}}`, tokens, float64(tokens)/100)
}

// A line is an entry's fields, and when it was appended.
type line struct {
	second int
	fields string
}

// file chains lines under ids that start with the session's. A line may name another parent.
func file(id string, created int, parent string, lines ...line) string {
	text := fmt.Sprintf(`{"type":"session","version":3,"id":%q,"timestamp":%q,"cwd":"/app","parentSession":%q}`+"\n", id, stamp(created), parent)
	previous := ""
	for i, l := range lines {
		text += fmt.Sprintf(`{"id":"%s%d","parentId":%q,"timestamp":%q,%s}`+"\n", id, i, previous, stamp(l.second), l.fields)
		previous = fmt.Sprint(id, i)
	}
	return text
}

// forkOf copies the entries of source under a new header.
func forkOf(source, name string) string {
	_, entries, _ := strings.Cut(source, "\n")
	return file("fork", 900, name) + entries
}

func reply(second, tokens int) line {
	return line{second, fmt.Sprintf(`"type":"message","message":{"role":"assistant","timestamp":%d,"provider":"acme","model":"big","responseId":"same",%s}`, at(second), used(tokens))}
}

func result(second int, tool, rest string) line {
	return line{second, fmt.Sprintf(`"type":"message","message":{"role":"toolResult","timestamp":%d,"toolCallId":"c%d","toolName":%q,%s}`, at(second), second, tool, rest)}
}

func again(l line, second int, parent string) line {
	if parent != "" {
		l.fields += `,"parentId":"` + parent + `"`
	}
	return line{second, l.fields}
}

func ran(agent string, tokens int, more string) string {
	return fmt.Sprintf(`{"agent":%q,"exitCode":0,%s%s}`, agent, used(tokens), more)
}

func listing(runs ...string) string { return `"details":{"results":[` + strings.Join(runs, ",") + `]}` }

type files = map[string]string

type tokensBy = map[string]int64

func usageBy(t *testing.T, in analyzetest.Input, by spend.Dimension) tokensBy {
	t.Helper()
	usage := spend.NewUsage(time.UTC, by)
	total := in.Scan(usage)
	got, sum := tokensBy{}, int64(0)
	for _, row := range usage.Result(total, 0).Rows {
		got[row.Key], sum = row.Tokens.Total, sum+row.Tokens.Total
	}
	l := total.Ledger
	if explained := l.Recorded.Tokens.Total - l.Copies.Tokens.Total + l.Delegated.Tokens.Total; sum != total.Tokens.Total || sum != explained {
		t.Errorf("the rows have %d tokens, the total %d and the ledger %d", sum, total.Tokens.Total, explained)
	}
	return got
}

func TestEachRequestCountsOnce(t *testing.T) {
	const stem, other = "2026-07-01T12-00-00-000Z_p", "2026-07-01T12-00-00-000Z_q"
	parent := func(lines ...line) string { return file("p", 0, "", append([]line{reply(1, 100)}, lines...)...) }
	child := func(id string) string { return file(id, 2, "", reply(3, 30), reply(4, 10)) }
	named := func(id, name string) string {
		return file(id, 2, "/gone/p.jsonl", line{2, `"type":"session_info","name":"` + name + `"`}, reply(3, 30), reply(4, 10))
	}
	appended := func(second, tokens int) line {
		return line{second, `"type":"usage","kind":"subagent","note":"scout",` + used(tokens)}
	}
	agent := func(second int, id, usage string) line {
		return result(second, "Agent", usage+`"details":{"subagentType":"Plan","agentId":"`+id+`-0"}`)
	}
	slash := line{9, `"type":"custom_message","customType":"subagent-slash-result","details":{"requestId":"r","result":{` + listing(ran("scout", 40, "")) + `}}`}
	task := result(9, "task", listing(ran("scout", 40, `,"id":"Look"`)))
	billed := result(5, "paid", used(7))
	summary := line{6, `"type":"compaction","summary":"so far",` + used(5)}

	for name, c := range map[string]struct {
		files files
		want  tokensBy
	}{
		"a renamed tool":                 {files{"p.jsonl": parent(result(9, "crew", listing(ran("a", 40, ""), ran("b", 40, ""))))}, tokensBy{"main": 100, "a": 40, "b": 40}},
		"billed runs":                    {files{"p.jsonl": parent(result(9, "crew", used(75)+","+listing(ran("a", 40, ""), ran("b", 30, ""))))}, tokensBy{"main": 105, "a": 40, "b": 30}},
		"other results":                  {files{"p.jsonl": parent(result(9, "search", listing(`{"agent":"curl",`+used(40)+`}`)))}, tokensBy{"main": 100}},
		"completions under another name": {files{"p.jsonl": parent(result(9, "await", `"details":{"completions":[{"results":[`+ran("a", 40, "")+`]}]}`))}, tokensBy{"main": 100, "a": 40}},
		"a slash command reported twice": {files{"p.jsonl": parent(slash, again(slash, 10, ""))}, tokensBy{"main": 100, "scout": 40}},

		"appended, no file":   {files{"p.jsonl": parent(appended(9, 40))}, tokensBy{"main": 100, "scout": 40}},
		"appended, with file": {files{"p.jsonl": parent(appended(9, 40)), "k.jsonl": child("k")}, tokensBy{"main": 100, "scout": 40}},
		"appended twins, one file and its backup": {
			files{"p.jsonl": parent(appended(9, 40), appended(10, 40)), "k.jsonl": child("k"), "k.jsonl.bak": child("k")}, tokensBy{"main": 100, "scout": 80}},
		"appended twins, both files": {
			files{"p.jsonl": parent(appended(9, 40), appended(10, 40)), "k.jsonl": child("k"), "l.jsonl": child("l")}, tokensBy{"main": 100, "scout": 80}},
		"appended in steps": {files{"p.jsonl": parent(appended(3, 30), appended(9, 10)), "k.jsonl": child("k")}, tokensBy{"main": 100, "scout": 40}},
		"appended for two at once": {
			files{"p.jsonl": parent(appended(9, 47)), "k.jsonl": child("k"), "l.jsonl": file("l", 3, "", reply(4, 7))}, tokensBy{"main": 100, "scout": 47}},
		"appended for more than two files hold": {
			files{"p.jsonl": parent(appended(9, 48)), "k.jsonl": child("k"), "l.jsonl": file("l", 3, "", reply(4, 7))}, tokensBy{"main": 147, "scout": 48}},
		"appended before an equal session": {
			files{"p.jsonl": parent(appended(9, 40)), "k.jsonl": file("k", 8, "", reply(20, 40))}, tokensBy{"main": 140, "scout": 40}},

		"pooled, no file": {files{"p.jsonl": parent(agent(9, "0000000a", used(40)+","))}, tokensBy{"main": 100, "Plan": 40}},
		"pooled twins, one file": {
			files{"p.jsonl": parent(agent(9, "0000000a", used(40)+","), agent(10, "0000000b", used(40)+",")), "k.jsonl": named("k", "Plan#0000000b")},
			tokensBy{"main": 100, "Plan": 80}},
		"pooled in the background": {
			files{
				"p.jsonl": parent(agent(2, "0000000a", ""), result(9, "get_subagent_result", used(85))),
				"k.jsonl": named("k", "Plan#0000000a"), "l.jsonl": named("l", "Explore#0000000b"),
			}, tokensBy{"main": 100, "Plan": 40, "Explore": 40, "unknown": 5}},

		"tasks, nested, with an advisor": {
			files{
				"p.jsonl": parent(task), "p/Look.jsonl": file("k", 2, "", reply(3, 40), result(8, "task", listing(ran("deep", 40, `,"id":"Look.In"`)))),
				"p/Look/Look.In.jsonl": child("l"), "p/__advisor.style.jsonl": child("m"),
				"p/Late.jsonl": file("n", 2, "", line{2, `"type":"session_init","agent":"async"`}, reply(5, 3)),
			}, tokensBy{"main": 100, "scout": 40, "deep": 40, "advisor": 40, "async": 3}},
		"another parent's task of the same name": {
			files{stem + ".jsonl": parent(task), other + "/Look.jsonl": child("k")}, tokensBy{"main": 100, "scout": 40, "unknown": 40}},
		"a task whose parent only a fork holds": {
			files{"f.jsonl": forkOf(parent(task), "/gone/"+stem+".jsonl"), stem + "/Look.jsonl": child("k")}, tokensBy{"main": 100, "scout": 40}},

		"a replayed suffix": {
			files{"p.jsonl": parent(billed, summary, reply(7, 10), again(billed, 20, "p0"), again(reply(7, 10), 20, ""), again(summary, 20, ""), reply(21, 10))},
			tokensBy{"main": 132}},
		"a fork made by appending": {
			files{"p.jsonl": parent(billed), "f.jsonl": file("f", 50, "", again(reply(1, 100), 50, ""), again(billed, 50, ""), reply(51, 100))},
			tokensBy{"main": 207}},
		"an appended fork's usage entries, and an equal one later": {
			files{"p.jsonl": parent(appended(9, 40)), "f.jsonl": file("f", 50, "", again(reply(1, 100), 50, ""), appended(50, 40), appended(300, 40))},
			tokensBy{"main": 100, "scout": 80}},
		"one response id for all": {files{"p.jsonl": parent(reply(2, 100)), "q.jsonl": file("q", 0, "", reply(1, 100))}, tokensBy{"main": 300}},
	} {
		t.Run(name, func(t *testing.T) {
			if p := c.files["p.jsonl"]; p != "" {
				c.files["fork.jsonl"] = forkOf(p, "p.jsonl")
			}
			in := analyzetest.Files(t, c.files)
			if got := usageBy(t, in, spend.AgentType); !maps.Equal(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
			early, late := in, in
			early.Filter.Until, late.Filter.Since = at(5)-1, at(5)
			halves := usageBy(t, early, spend.AgentType)
			for key, tokens := range usageBy(t, late, spend.AgentType) {
				halves[key] += tokens
			}
			if !maps.Equal(halves, c.want) {
				t.Errorf("two spans of time add up to %v, want %v", halves, c.want)
			}
		})
	}
}

func TestRunModels(t *testing.T) {
	model := func(name string, tokens int) string { return ran("a", tokens, `,"model":"`+name+`"`) }
	in := analyzetest.Files(t, files{"p.jsonl": file("p", 0, "", reply(1, 100),
		result(2, "subagent", listing(model("acme/big:high", 1), model("big", 2), model("small:low", 4), model("local/qwen:8b", 8))),
		result(3, "subagent", listing(model("acme/small", 16), model("lone", 32))),
		line{4, `"type":"usage","kind":"subagent","provider":"acme","model":"big:max",` + used(64)},
		line{5, `"type":"usage","kind":"subagent","model":"small",` + used(128)},
		line{6, `"type":"usage","kind":"subagent","model":"big",` + used(256)})})
	want := tokensBy{"acme/big": 423, "acme/small": 148, "local/qwen:8b": 8, "unknown/lone": 32}
	if got := usageBy(t, in, spend.Model); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestUsageBesideRunsIsNotPassedOver(t *testing.T) {
	const seventy, five = `{"input":70,"output":0}`, `{"input":5,"output":0}`
	const bare = `{"usage":` + seventy + `,"results":[{"id":"A","agent":"a","exitCode":0},{"id":"B","agent":"a","exitCode":0}]}`
	for name, c := range map[string]struct {
		details, child   string
		total, uncounted int64
	}{
		"a total for runs with no usage": {bare, "", 0, 70},
		"the same, with a child's file":  {bare, file("k", 2, "", reply(3, 70)), 70, 0},
		"a total above its runs":         {`{"usage":` + seventy + `,"results":[` + ran("a", 40, `,"id":"A"`) + `]}`, "", 40, 30},
		"a total of its runs":            {`{"usage":` + seventy + `,"results":[` + ran("a", 70, `,"id":"A"`) + `]}`, "", 70, 0},
		"a list":                         {`{"usage":[` + seventy + `,` + five + `]}`, "", 0, 75},
		"a table by model":               {`{"modelUsage":{"big":` + seventy + `,"small":` + five + `}}`, "", 0, 75},
		"a table with its total":         {`{"usage":{"last":` + five + `,"total":` + seventy + `}}`, "", 0, 70},
		"other usage":                    {`{"usage":"ls [-l]","cpuUsage":[1,{"total":2}]}`, "", 0, 0},
	} {
		in := files{"p.jsonl": file("p", 0, "", result(9, "task", `"details":`+c.details))}
		if c.child != "" {
			in["p/A.jsonl"] = c.child
		}
		got := analyzetest.Files(t, in).Scan(spend.NewUsage(time.UTC, spend.Model))
		if got.Tokens.Total != c.total || got.Uncounted.Tokens.Total != c.uncounted {
			t.Errorf("%s: %d tokens and %d uncounted, want %d and %d", name, got.Tokens.Total, got.Uncounted.Tokens.Total, c.total, c.uncounted)
		}
	}
}
