package settings

import (
	"path/filepath"
	"testing"
)

func TestSessionDirSetting(t *testing.T) {
	for _, c := range []struct {
		name, global, project, want string
		problems                    int
	}{
		{"another case is another key", `"SessionDir":"x"`, "", "agent/sessions", 0},
		{"URL", `"sessionDir":"file://HOME/my%20runs"`, "", "my runs", 0},
		{"project", `"sessionDir":"x"`, `"sessionDir":"y"`, "y", 0},
		{"empty in the project", `"sessionDir":"x"`, `"sessionDir":""`, "agent/sessions", 0},
		{"null in the project", `"sessionDir":"x"`, `"sessionDir":null`, "agent/sessions", 0},
		{"beside a wrong type", `"defaultProjectTrust":true,"sessionDir":"x"`, "", "x", 0},
		{"repeated", `"sessionDir":"x","sessionDir":"y"`, "", "y", 0},
		{"wrong type", `"sessionDir":7`, "", "agent/sessions", 1},
	} {
		s := configured(t, map[string]string{"agent/settings.json": "{" + c.global + "}", ".pi/settings.json": "{" + c.project + "}"})
		if got := s.SessionDir(); got != filepath.Join(s.Home, c.want) || len(s.Problems) != c.problems {
			t.Errorf("%s: got %s, problems %v", c.name, s.SessionDir(), s.Problems)
		}
	}
}

func TestWrongSettingLeavesItsNeighbours(t *testing.T) {
	s := configured(t, map[string]string{
		"agent/settings.json": "\n {\"compaction\":{\n\"reserveTokens\":10,\"ReserveTokens\":20,\n\"keepRecentTokens\":\"5\",\"enabled\":false}}",
	})
	p := s.Policy("a/b", "", false)
	if p.Reserve != 10 || p.KeepRecent != 20000 || p.AutoCompact || len(s.Problems) != 1 || s.Problems[0].Line != 4 {
		t.Errorf("got %+v, problems %+v", p, s.Problems)
	}
}

func TestModelsFileThatPiRejects(t *testing.T) {
	const good = `{"providers":{"anthropic":{"modelOverrides":{"claude-3-opus-20240229":{"contextWindow":7,"ContextWindow":8}}},` + "\n"
	for provider, want := range map[string]string{
		`{"models":[{"id":"m","extra":1}]}`:                         "",
		`{"models":[{"id":"m","cost":{"input":1,"output":2}}]}`:     `"cost" lacks "cacheRead"`,
		`{"models":[{"ID":"m"}]}`:                                   `"models" has an entry that lacks "id"`,
		"{\"name\":\"/*\"} // not /* this */\n":                     "",
		`{/* mine */}`:                                              "a comment must start with //",
		`{"apiKey":""}`:                                             `"apiKey" must be a string that is not empty`,
		`{"headers":{"hunter2":1}}`:                                 `"headers" has an entry that must be a string`,
		`{"modelOverrides":{"m":{"contextWindow":"9"}}}`:            `"contextWindow" must be a number above 0`,
		`{"modelOverrides":{"m":{"input":["text","video"]}}}`:       `"input" has an entry that must be one of text, image`,
		`{"modelOverrides":{"m":{"cost":{"tiers":[{"input":1}]}}}}`: `"tiers" has an entry that lacks "inputTokensAbove"`,
	} {
		s := configured(t, map[string]string{"agent/models.json": good + `"p":` + provider + "}}"})
		window := s.Model("anthropic/claude-3-opus-20240229").Window
		if want == "" && (window != 7 || len(s.Problems) > 0) {
			t.Errorf("%s: window %d, problems %v", provider, window, s.Problems)
		}
		if want != "" && (window != 200000 || len(s.Problems) != 1 || s.Problems[0].Line != 2 || s.Problems[0].Message != "ignored, as Pi ignores it: "+want) {
			t.Errorf("%s: window %d, problems %v", provider, window, s.Problems)
		}
	}
}

func TestTrustKeys(t *testing.T) {
	for _, c := range []struct {
		trust, dir string
		want       bool
	}{
		{`{"c:\\Users\\Ann":true}`, `C:\users\ann\app`, true},
		{`{"C:\\":true}`, `c:/app`, true},
		{`{"c:\\app":false,"C:\\App":true}`, `C:\App`, false},
		{`{"HOME":true}`, `C:\app`, false},
		{`{"/srv/app/":true}`, "/srv/app/src", true},
		{`{"/srv/App":true}`, "/srv/app", false},
		{`{"/":true}`, "/srv", true},
		{`{"/srv":true,"/x":"yes"}`, "/srv", false},
	} {
		if got := configured(t, map[string]string{"agent/trust.json": c.trust}).Trusted(c.dir); got != c.want {
			t.Errorf("%s in %s: got %v", c.dir, c.trust, got)
		}
	}
}

func TestWindowsSpellings(t *testing.T) {
	for path, want := range map[string]string{
		"/c/Users/ann": `C:\Users\ann`, "/mnt/d": `D:\`, "/cygdrive/e/x": `E:\x`, "/code/x": "/code/x",
		"file:///C:/my%20runs": `C:\my runs`, "file://nas/runs": `\\nas\runs`,
	} {
		if got := nativePath(path, true); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
