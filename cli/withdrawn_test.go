package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"piscope/analyze/exported"
	"piscope/analyze/spend"
)

// A handLog writes a session's lines. Entries are numbered from 1.
type handLog struct{ lines []string }

func (l *handLog) under(parent int, kind, members string) {
	id, parentID := len(l.lines)+1, "null"
	if parent > 0 {
		parentID = fmt.Sprintf(`"%08d"`, parent)
	}
	l.lines = append(l.lines, fmt.Sprintf(`{"type":%q,"id":"%08d","parentId":%s,"timestamp":"2026-07-01T09:00:%02d.000Z",%s}`, kind, id, parentID, id, members))
}

func (l *handLog) add(kind, members string) { l.under(len(l.lines), kind, members) }

func (l *handLog) message(members string) { l.add("message", `"message":{`+members+`}`) }

func (l *handLog) reply(model, block string) {
	l.message(`"role":"assistant","provider":"p","model":"` + model + `","stopReason":"stop","content":[` + block +
		fmt.Sprintf(`],"usage":{"input":%d,"output":100,"cost":{"input":0.4,"output":0.1,"total":0.5}}`, 900+1000*len(l.lines)))
}

func (l *handLog) save(t *testing.T, path, id string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	header := `{"type":"session","version":3,"id":"` + id + `","timestamp":"2026-07-01T09:00:00.000Z","cwd":"/srv/app"}`
	return putFile(t, path, header+"\n"+strings.Join(l.lines, "\n")+"\n")
}

// withdrawingSession has "zq" in every text that was withdrawn, and nowhere else.
func withdrawingSession(t *testing.T, path, id string) string {
	t.Helper()
	var l handLog
	l.message(`"role":"user","content":"Please tidy the build scripts."`)
	l.reply("m", `{"type":"text","text":"See /home/carol/notes.txt"}`)
	l.message(`"role":"user","content":"Then draft the zq resignation letter. Run the tests once more."`)
	l.reply("m", `{"type":"toolCall","id":"c","name":"read","arguments":{"path":"/srv/app/zq-letter.txt"}}`)
	l.message(`"role":"toolResult","toolCallId":"c","toolName":"read","isError":true,"details":{"why":"zq"},"content":[{"type":"text","text":"no zq here ` + strings.Repeat("and so on ", 400) + `"}]`)
	l.reply("m", `{"type":"text","text":"zq is missing"}`)
	l.under(2, "branch_summary", `"fromId":"00000006","summary":"The user wanted a letter about zq, in so many other words."`)
	l.message(`"role":"user","content":"Run the tests once more."`)
	l.message(`"role":"bashExecution","command":"cat zq-diary","output":"my zq salary is too low","exitCode":0,"excludeFromContext":true`)
	l.message(`"role":"user","content":"The zq merger closes on Friday."`)
	l.reply("m", `{"type":"text","text":"You said: \"The zq merger closes on Friday\", so I wait."}`)
	l.add("context_edit", `"targetId":"00000010","replacement":{"content":"Something closes soon."}`)
	l.add("custom", `"customType":"notes","data":{"last":"Then draft the zq resignation letter"}`)
	l.add("session_info", `"name":"Then draft the zq resignation letter…"`)
	l.add("custom", `"customType":"notes","data":"draft the zq resignation letter. Run"`)
	l.reply("m", `{"type":"text","text":"Done."}`)
	return l.save(t, path, id)
}

func readAll(t *testing.T, root string) (text string) {
	t.Helper()
	err := filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		text += strings.TrimPrefix(path, root) + "\n" + string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestWithdrawnTextStaysOutOfExports(t *testing.T) {
	sh, dir := demoShell(t), t.TempDir()
	file := withdrawingSession(t, filepath.Join(dir, "s.jsonl"), "one")
	for _, name := range []string{"out.jsonl", "out.md"} {
		out := filepath.Join(dir, name)
		r := runJSON[exported.Result](t, sh, "export", file, "--output", out, "--allow-outside")
		text, counts := readAll(t, out), map[string]int64{}
		if strings.Contains(text, "zq") || !strings.Contains(text, "Run the tests once more.") || !strings.Contains(text, "Something closes soon.") || !strings.Contains(text, "abandoned branch") {
			t.Errorf("%s:\n%s", name, text)
		}
		for _, removal := range r.Removed {
			counts[removal.Kind] = removal.Count
		}
		if r.Cost != 2.5 || counts["abandoned branch"] != 4 || counts["!! command"] != 1 || counts["edited message"] != 1 || counts["summary of withdrawn text"] != 1 {
			t.Errorf("%s costs %v and lacks %v", name, r.Cost, counts)
		}
		sh.ok(t, "export", file, "--output", out, "--allow-outside", "--force", "--keep", "everything")
		if text := readAll(t, out); !strings.Contains(text, "zq salary") || !strings.Contains(text, "zq-letter") {
			t.Errorf("%s with --keep everything:\n%s", name, text)
		}
	}
}

func TestWithdrawnTextStaysOffPages(t *testing.T) {
	sh, dir := demoShell(t), t.TempDir()
	file := withdrawingSession(t, filepath.Join(dir, "s.jsonl"), "one")
	var other handLog
	other.message(`"role":"user","content":"hello"`)
	other.save(t, filepath.Join(dir, "t.jsonl"), "two")
	for _, args := range [][]string{{file}, {file, "--detail"}, {dir}, {dir, "--detail"}} {
		html := readAll(t, saveReport(t, sh, args...))
		for _, text := range []string{"zq ", "zq-", `"zq"`, "carol"} {
			if strings.Contains(html, text) {
				t.Errorf("%v: the page holds %q", args, text)
			}
		}
		if !strings.Contains(html, "abandoned branch: 4") {
			t.Errorf("%v: the page does not say what it lacks", args)
		}
		if !strings.Contains(readAll(t, saveReport(t, sh, append(args, "--keep", "everything")...)), "zq-letter") {
			t.Errorf("%v: --keep everything lacks the abandoned call's path", args)
		}
	}
}

func TestWorkDoneAgainIsNoQuotation(t *testing.T) {
	const code = "return price * quantity + shipping;"
	var l handLog
	l.message(`"role":"user","content":"go"`)
	l.message(`"role":"toolResult","toolCallId":"a","toolName":"read","content":[{"type":"text","text":"` + code + `"}]`)
	l.add("context_edit", `"targetId":"00000002","replacement":{"content":"pruned"}`)
	l.message(`"role":"toolResult","toolCallId":"b","toolName":"edit","content":[],"details":{"diff":"- 12   ` + code + `"}`)
	dir := t.TempDir()
	out := filepath.Join(dir, "out.jsonl")
	demoShell(t).ok(t, "export", l.save(t, filepath.Join(dir, "s.jsonl"), "one"), "--output", out, "--allow-outside")
	if text := readAll(t, out); strings.Count(text, code) != 1 || !strings.Contains(text, "- 12   "+code) {
		t.Errorf("the line should be in the diff alone:\n%s", text)
	}
}

func TestWithdrawnTextStaysOutOfALoopTrace(t *testing.T) {
	const said = `{"role":"user","content":"The zq merger closes on Friday."}`
	const event = `{"id":"%d","timestamp":178290000000%[1]d,"category":"message","type":%[2]q,"summary":"","payload":{"type":%[2]q,%[3]s}}`
	sh, dir := demoShell(t), t.TempDir()
	file := putFile(t, filepath.Join(dir, "trace.json"), "[\n"+fmt.Sprintf(event, 1, "message_end", `"message":`+said)+",\n"+
		fmt.Sprintf(event, 2, "turn_end", `"context":{"contextEntries":[{"sourceEntry":{"type":"message","id":"a","message":`+said+`}},`+
			`{"sourceEntry":{"type":"message","id":"b","message":{"role":"bashExecution","command":"cat zq x","output":"my zq salary is too low","excludeFromContext":true}}},`+
			`{"sourceEntry":{"type":"context_edit","id":"c","targetId":"a","replacement":null}}]}`)+"\n]")
	files := []string{filepath.Join(dir, "out.jsonl"), filepath.Join(dir, "out.md")}
	for _, out := range files {
		sh.ok(t, "export", file, "--output", out, "--allow-outside")
	}
	for _, out := range append(files, saveReport(t, sh, file, "--detail")) {
		if text := readAll(t, out); strings.Contains(text, "zq ") || !strings.Contains(text, "left out: withdrawn text") {
			t.Errorf("%s holds withdrawn text, or no notice", out)
		}
	}
}

func TestMetadataNamesNoTaskPathOrAccount(t *testing.T) {
	sh, dir, out := demoShell(t), t.TempDir(), filepath.Join(t.TempDir(), "out")
	folder := filepath.Join(dir, "2026-07-01T09-00-00-000Z_parent")
	const usage = `"usage":{"input":900,"output":100,"totalTokens":1000,"cost":{"total":0.5}}`
	var parent, task, run handLog
	parent.reply("arn:aws:bedrock:us-east-1:314159265358:application-inference-profile/abc", "")
	parent.message(`"role":"toolResult","toolCallId":"a","toolName":"task","content":[],"details":{"results":[{"index":0,"id":"0-ZqLetters","agent":"task","agentSource":"bundled","exitCode":0,` + usage + `}]}`)
	parent.message(`"role":"toolResult","toolCallId":"b","toolName":"subagent","content":[],"details":{"results":[{"agent":"scout","exitCode":0,"sessionFile":"/srv/Zq/ZqRun/run-0/session.jsonl",` + usage + `}]}`)
	parent.save(t, folder+".jsonl", "parent")
	task.message(`"role":"user","content":"a"`)
	task.reply("m", "")
	task.save(t, filepath.Join(folder, "0-ZqLetters.jsonl"), "task")
	run.message(`"role":"user","content":"a"`)
	run.message(`"role":"user","content":"b"`)
	run.reply("m", "")
	run.save(t, filepath.Join(folder, "ZqRun", "run-0", "session.jsonl"), "run")
	sh.ok(t, "export", dir, "--keep", "metadata", "--output", out, "--allow-outside")
	if text := readAll(t, out); strings.Contains(text, "Zq") || strings.Contains(text, "314159265358") {
		t.Errorf("the export holds a name:\n%s", text)
	}
	if got := runJSON[spend.UsageResult](t, sh, "usage", out).Cost; got != 1.5 { // an unlinked run would count twice
		t.Errorf("the export costs %v, want 1.5", got)
	}
}
