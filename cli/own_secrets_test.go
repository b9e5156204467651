package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"piscope/internal/sessiontest"
)

func sessionSaying(text string) *sessiontest.Session {
	s := sessiontest.New("own", "/work/shop", testNow.Add(-time.Hour))
	s.User(text)
	s.Reply(sessiontest.Reply{Text: "ok"})
	return s
}

func TestOwnSecretsAreMaskedAndStructureIsNot(t *testing.T) {
	const key = "madeUp7Key9xZq"
	s := sessionSaying("tried " + key + " as assistant in 2026 on port 3000")
	sh := historyShell(t, s)
	sh.Home = t.TempDir()
	putFile(t, filepath.Join(sh.AgentDir, "auth.json"), `{"p":{"type":"api_key","key":"`+key+`"}}`)
	putFile(t, filepath.Join(sh.Home, ".env"), "PORT=3000\nassistant\nusage\n2026\nmess\npiscope\n"+s.Leaf()+"\n")
	const text = "tried [REDACTED] as [REDACTED] in [REDACTED] on port 3000"
	structure := []string{`"role":"assistant"`, `"type":"message"`, `"id":"` + s.Leaf() + `"`, `"timestamp":"2026-`, `"usage":`}
	for line, wants := range map[string][]string{
		"export -o out":                 append([]string{text}, structure...),
		"export -o out --keep metadata": structure,
		"export -o out --as markdown":   {text},
		"report -o out --detail":        {text, `"role":"assistant"`, `"id":"` + s.Leaf() + `"`},
	} {
		sh.ok(t, strings.Fields(line+" --force --secrets-file .env")...)
		got := strings.ReplaceAll(fileText(t, filepath.Join(sh.Home, "out")), `\`, "") // Markdown escapes brackets
		for _, want := range wants {
			if !strings.Contains(got, want) || strings.Contains(got, key) {
				t.Errorf("%s: shows the key, or lacks %s", line, want)
			}
		}
	}
	if got := runJSON[envelope](t, sh, "stats", "--secrets-file", ".env"); !strings.HasPrefix(got.Schema, "piscope") {
		t.Errorf("the schema is %q", got.Schema)
	}
}

func TestNoOutputReplacesAnInput(t *testing.T) {
	s := sessionSaying("hello")
	home := t.TempDir()
	sh := shell{Home: home, AgentDir: "agent"}
	files := map[string]string{
		"in.jsonl": string(s.Bytes()), "agent/sessions/a.jsonl": string(s.Bytes()), "list": "abcdefgh\n",
		"agent/auth.json": "{}", "agent/settings.json": "{}", ".pi/settings.json": "{}",
	}
	for name, text := range files {
		putFile(t, filepath.Join(home, name), text)
	}
	if err := os.Link(filepath.Join(home, "list"), filepath.Join(home, "alias")); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{
		"report in.jsonl --secrets-file list -o list",
		"export in.jsonl --secrets-file list -o alias",
		"export in.jsonl -o agent/auth.json",
		"report in.jsonl -o agent/settings.json",
		"export in.jsonl -o .pi/settings.json",
		"export - -o in.jsonl",
		"report --workspace /elsewhere -o agent/sessions/a.jsonl",
	} {
		stdin, err := os.Open(filepath.Join(home, "in.jsonl"))
		if err != nil {
			t.Fatal(err)
		}
		var stderr strings.Builder
		env := sh.env(t, io.Discard, &stderr)
		env.Stdin = stdin
		if status := Run(t.Context(), strings.Fields(line+" --force"), env); status != exitError || !strings.Contains(stderr.String(), "it is an input") {
			t.Errorf("%s: status %d, %s", line, status, &stderr)
		}
		_ = stdin.Close()
	}
	for name, text := range files {
		if fileText(t, filepath.Join(home, name)) != text {
			t.Errorf("%s was replaced", name)
		}
	}
}
