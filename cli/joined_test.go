package cli

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"piscope/query"
)

// twoLines is a session of a header and one reply of that many tokens.
func twoLines(id string, hour, tokens int) string {
	return fmt.Sprintf(`{"type":"session","version":3,"id":%q,"timestamp":"2026-07-01T%02d:00:00.000Z","cwd":"/work/%[1]s"}
{"type":"message","id":"e%[1]s","parentId":null,"timestamp":"2026-07-01T%02[2]d:01:00.000Z","message":{"role":"assistant",`+
		`"provider":"p","model":"m","content":[],"usage":{"input":%d,"output":0,"cost":{"total":1}}}}
`, id, hour, tokens)
}

func shellWith(t *testing.T, files map[string]string) shell {
	t.Helper()
	sh := shell{Home: t.TempDir()}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(sh.Home, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return sh
}

// tokensByWorkspace words usage's rows and the lines of its warnings.
func tokensByWorkspace(t *testing.T, sh shell, target string) string {
	t.Helper()
	doc := runJSON[struct {
		envelope
		Rows []struct {
			Key    string
			Tokens struct{ Total int }
		}
	}](t, sh, "usage", target, "--by", "workspace")
	var words []string
	for _, row := range doc.Rows {
		words = append(words, fmt.Sprint(filepath.Base(row.Key), "=", row.Tokens.Total))
	}
	for _, w := range doc.Warnings {
		words = append(words, fmt.Sprint(w.Code, "@", w.Line))
	}
	return strings.Join(words, " ")
}

func TestJoinedSessionsStayApart(t *testing.T) {
	a, b := twoLines("a", 9, 100), twoLines("b", 10, 10)
	var zipped, indented bytes.Buffer
	for _, text := range []string{a, b} {
		w := gzip.NewWriter(&zipped)
		_, _ = w.Write([]byte(text))
		_ = w.Close()
	}
	for line := range strings.Lines(a + b) {
		_ = json.Indent(&indented, []byte(line), "", "  ")
	}
	stream := strings.NewReplacer(`{"type":"message",`, `{"type":"message_end",`)
	long := strings.Replace(a, `"content":[]`, `"content":"`+strings.Repeat("x", 200_000)+`"`, 1)
	for name, c := range map[string]struct{ text, want string }{
		"plain":            {a + b + "oops\n", "a=100 b=10 broken-line@5"},
		"no final newline": {strings.TrimSpace(long) + b + "oops\n", "a=100 b=10 broken-line@4"},
		"marks and CRLF":   {strings.ReplaceAll("\ufeff"+a+"\ufeff"+b, "\n", "\r\n"), "a=100 b=10"},
		"gzip":             {zipped.String(), "a=100 b=10"},
		"indented":         {indented.String(), "a=100 b=10"},
		"streams":          {stream.Replace(a + b), "a=100 b=10"},
		"a session twice":  {a + b + a, "a=100 b=10"},
		"a header twice":   {a[:strings.Index(a, "\n")+1] + a, "a=100"},
	} {
		sh := shellWith(t, map[string]string{"ALL.JSONL": c.text})
		sh.Stdin = c.text
		for _, target := range []string{"ALL.JSONL", ".", "-"} {
			if got := tokensByWorkspace(t, sh, target); got != c.want {
				t.Errorf("%s as %s: got %q, want %q", name, target, got, c.want)
			}
		}
	}
}

func TestChoosingAJoinedSession(t *testing.T) {
	sh := shellWith(t, map[string]string{"all.jsonl": twoLines("a", 9, 100) + twoLines("b", 10, 10)})
	if got := runJSON[envelope](t, sh, "context", "all.jsonl").Scope; got != "newest session in all.jsonl (b, from line 3)" {
		t.Errorf("scope: %s", got)
	}
	if got := tokensByWorkspace(t, sh, "all.jsonl#a"); got != "a=100" {
		t.Errorf("by id: %s", got)
	}
	if out := sh.run(t, "usage", "all.jsonl#c"); out.Status != exitNotFound {
		t.Errorf("an id that is not there: %+v", out)
	}
	sh.ok(t, "export", "all.jsonl", "--output", "out")
	if got := tokensByWorkspace(t, sh, "out/2026-07-01T10-00-00-000Z_b.jsonl"); got != "b=10" {
		t.Errorf("export: %s", got)
	}
}

func TestJoinUnderPisNameIsNotSilent(t *testing.T) {
	sh := shellWith(t, map[string]string{"2026_a.jsonl": twoLines("a", 9, 100) + twoLines("b", 10, 10), "2026_c.jsonl": twoLines("c", 11, 1)})
	for target, want := range map[string]string{".": "a=110 c=1 joined-file@3", "2026_a.jsonl": "a=100 b=10"} {
		if got := tokensByWorkspace(t, sh, target); got != want {
			t.Errorf("%s: got %q, want %q", target, got, want)
		}
	}
}

func TestPageWithLongScriptsAfterItsData(t *testing.T) {
	header, entry, _ := strings.Cut(twoLines("a", 9, 100), "\n")
	data := base64.StdEncoding.EncodeToString([]byte(`{"header":` + header + `,"entries":[` + entry + `]}`))
	page := `<!DOCTYPE html><script id="session-data">` + data + "</script><script>" + strings.Repeat("f();", 100_000) + "</script>"
	if got := tokensByWorkspace(t, shellWith(t, map[string]string{"a.html": page}), "a.html"); got != "a=100" {
		t.Errorf("got %q", got)
	}
}

// A removal makes a second pass after it has removed a.jsonl.
type removal struct{ targets []string }

func (removal) Help() string { return "" }

func (r removal) run(a *app) error {
	in, err := a.open(targetFlags{Targets: r.targets}, filterFlags{}, 0)
	if err != nil {
		return err
	}
	if err := os.Remove(a.Store.Abs("a.jsonl")); err != nil {
		return err
	}
	_, err = query.Stats(a.ctx, in.Input)
	return err
}

func TestFileRemovedBetweenPasses(t *testing.T) {
	for _, targets := range [][]string{{"a.jsonl"}, {"a.jsonl", "b.jsonl"}} {
		sh := shellWith(t, map[string]string{"a.jsonl": twoLines("a", 9, 100), "b.jsonl": twoLines("b", 10, 10)})
		a := &app{ctx: t.Context(), env: sh.env(t, new(bytes.Buffer), new(bytes.Buffer))}
		err := a.execute(removal{targets})
		if w := a.Warnings(); len(w) != 1 || !strings.Contains(w[0].Message, "removed") || (err != nil) != (len(targets) == 1) {
			t.Errorf("%v: error %v, warnings %v", targets, err, w)
		}
	}
}
