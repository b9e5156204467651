package cli

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	st "piscope/internal/sessiontest"
)

// A datedFile is a session, and when Pi would last have written it.
type datedFile struct {
	path, text string
	written    time.Time
}

var entryHead = regexp.MustCompile(`(?m)^\{"type":"message","id":"([^"]+)","parentId":[^,]+,"timestamp":"[^"]+"`)

// appendedAnew is the messages of s under new ids, in a new session that names no parent.
// They are written a millisecond apart.
func appendedAnew(s *st.Session, id string, at time.Time) string {
	text, parent := string(st.New(id, "/home/dev/app", at).Bytes()), "null"
	for line := range strings.Lines(string(s.Bytes())) {
		if head := entryHead.FindStringSubmatch(line); head != nil {
			own := fmt.Sprintf("%q", id+head[1])
			text += fmt.Sprintf(`{"type":"message","id":%s,"parentId":%s,"timestamp":%q%s`, own, parent, at.Format(time.RFC3339Nano), line[len(head[0]):])
			parent, at = own, at.Add(time.Millisecond)
		}
	}
	return text
}

// datedHistory has forks, some of a parent that is gone, sessions that were resumed or
// appended anew, and sub-agents with and without files, whose runs other sessions report too.
func datedHistory(seed uint64) (files []datedFile) {
	rng := rand.New(rand.NewPCG(seed, 7))
	day := func() time.Duration { return time.Duration(1+rng.IntN(72)) * time.Hour }
	report := func(s *st.Session, run, file string) {
		details := fmt.Sprintf(`{"runId":%q,"results":[{"agent":"scout","exitCode":0,"sessionFile":%q,"usage":{"input":700,"output":70,"cost":0.7}}]}`, run, file)
		s.Run(st.Reply{}, st.Step{Tool: "subagent", Result: st.Result{Text: "word", Details: json.RawMessage(details)}})
	}
	for n := range uint64(8) {
		s, _ := st.Random((seed*8+n)*3+1, 6, testNow.Add(-10*24*time.Hour+2*day()+time.Duration(n)*time.Second))
		id, gone := fmt.Sprintf("%x-%d", seed, n), false
		switch rng.IntN(6) {
		case 0:
			fork := s.Fork("f"+id, s.Leaf(), s.Now().Add(day()))
			fork.User("word")
			fork.Reply(st.Reply{Text: "word"})
			files, gone = append(files, datedFile{fork.RelPath(), string(fork.Bytes()), fork.Now()}), rng.IntN(2) == 0
		case 1:
			at := s.Now().Add(day()).Truncate(time.Second)
			files = append(files, datedFile{"a" + id + ".jsonl", appendedAnew(s, "a"+id, at), at.Add(time.Second)})
		case 2:
			s.Wait(day())
			s.User("word")
			s.Reply(st.Reply{Text: "word"})
		case 3:
			child, _ := st.Random((1000+seed*8+n)*3+1, 2, s.Now())
			path := strings.TrimSuffix(s.RelPath(), ".jsonl") + "/job/run-0/session.jsonl"
			files = append(files, datedFile{path, string(child.Bytes()), child.Now()})
			s.Wait(day())
			report(s, id, st.SessionsDir+"/"+path)
		default:
			report(s, fmt.Sprint(rng.IntN(2)), "")
		}
		if !gone {
			files = append(files, datedFile{s.RelPath(), string(s.Bytes()), s.Now()})
		}
	}
	// One is appended anew as a period begins, which falls before any of its entries.
	s := st.New(fmt.Sprint("cut", seed), "/home/dev/app", testNow.AddDate(0, 0, -12))
	s.User("word")
	s.Run(st.Reply{}, st.Step{Tool: "fetch", Result: st.Result{Text: "word", Usage: st.Dollars(3)}})
	at := testNow.AddDate(0, 0, -8).Add(-time.Duration(seed+2) % 4 * time.Millisecond)
	files = append(files, datedFile{s.RelPath(), string(s.Bytes()), s.Now()}, datedFile{"cut.jsonl", appendedAnew(s, "cut", at), at.Add(time.Second)})
	return files
}

func touch(t *testing.T, path string, at time.Time) {
	t.Helper()
	if err := os.Chtimes(path, at, at); err != nil {
		t.Fatal(err)
	}
}

func TestSkippingOldFilesChangesNoResult(t *testing.T) {
	t.Parallel()
	lines := []string{"usage --by session,agent --json", "sessions --json", "stats -A --json", "overview --json", "facts calls", "facts sessions", "search word --json"}
	for seed := range seeds(12) {
		sh, files := shell{Home: t.TempDir(), AgentDir: "agent"}, datedHistory(seed)
		outputs := func(modified func(datedFile) time.Time) (all []string) {
			for _, f := range files {
				touch(t, putFile(t, filepath.Join(sh.Home, "agent/sessions", f.path), f.text), modified(f))
			}
			for _, since := range []string{"8d", "6d", "4d"} {
				for _, line := range lines {
					all = append(all, line+" --since "+since+"\n"+sh.ok(t, append(strings.Fields(line), "--since", since)...).Stdout)
				}
			}
			return all
		}
		whole := outputs(func(datedFile) time.Time { return testNow })
		for name, modified := range map[string]func(datedFile) time.Time{
			"as Pi left them": func(f datedFile) time.Time { return f.written },
			"from an archive": func(datedFile) time.Time { return time.Unix(1, 0) },
		} {
			for i, got := range outputs(modified) {
				if got != whole[i] {
					t.Fatalf("seed %d, with times %s: %s\nbut a full read: %s", seed, name, got, whole[i])
				}
			}
		}
	}
}

func TestOnlyAFileThatEndedEarlierIsSkipped(t *testing.T) {
	old, _ := st.Random(1, 3, testNow.AddDate(0, 0, -9))
	recent, _ := st.Random(2, 3, testNow.Add(-5*time.Hour))
	sh := historyShell(t, recent)
	path := putFile(t, filepath.Join(sh.sessionsDir(), old.RelPath()), strings.Replace(string(old.Bytes()), "\n", "\n{broken\n", 1))
	for modified, read := range map[time.Time]bool{old.Now(): false, testNow: true} {
		touch(t, path, modified)
		if out := sh.ok(t, "usage", "--since", "1d"); strings.Contains(out.Stderr, "warning") != read {
			t.Errorf("modified at %v: the damage is reported as %q", modified, out.Stderr)
		}
	}
}
