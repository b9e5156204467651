package settings

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"piscope/internal/record"
)

const (
	globalCategoryFile  = "agent/extensions/pi-context-usage/config.json"
	projectCategoryFile = "repo/.pi/extensions/pi-context-usage/config.json"
)

// categorySettings makes settings with both files, and a directory in its repository.
func categorySettings(t *testing.T, global, project string, trusted bool) (s *Settings, cwd string) {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	trust, err := json.Marshal(map[string]bool{filepath.Join(root, "repo"): trusted})
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		globalCategoryFile: global, projectCategoryFile: project, "agent/trust.json": string(trust),
		"repo/.git": "", "repo/src/main.go": "", "own.json": `{"tokenizer":"own"}`,
	} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s = New(root, root, "agent")
	return s, filepath.Join(root, "repo", "src")
}

func TestContextConfigMergesAndOrders(t *testing.T) {
	s, cwd := categorySettings(t, "\ufeff{ // mine\r\n"+`"unknown": 1, "categories": {
		"z": {"label": "Z", "sections": ["z"], "after": "system", "color": 13},
		"a": {"label": "A", "sections": ["skills"], "after": "system", "color": "13"},
		"10": {"label": "Ten", "sections": ["ten"]},
		"9": {"label": "Nine", "sections": ["nine"]},
		"skills": {"sections": [], "color": "nonsense", "label": 5}}}`,
		`{"categories": {
		"last": {"label": "Last", "sections": ["last"], "after": "messages"},
		"skills": {"label": "Know-how"},
		"z": {"sections": ["y"]}}}`, true)
	config, err := s.ContextConfig(cwd, "", false)
	if err != nil || len(s.Problems) > 0 {
		t.Fatal(err, s.Problems)
	}
	var ids []string
	for _, c := range config.Categories {
		ids = append(ids, c.ID)
	}
	if got := strings.Join(ids, " "); got != "system a z tools mcp memory skills 9 10 messages last unattributed free buffer" {
		t.Fatal(got)
	}
	for i, want := range map[int]record.Category{
		1: {ID: "a", Label: "A", Sections: []string{"skills"}},
		2: {ID: "z", Label: "Z", Sections: []string{"y"}, Color: record.Color{Kind: record.PaletteColor, Index: 13}},
		6: {ID: "skills", Label: "Know-how", Color: record.RGB(0xcd9a22)},
		7: {ID: "9", Label: "Nine", Sections: []string{"nine"}, Color: record.RGB(0x7e888e)},
	} {
		if got := config.Categories[i]; !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestContextConfigInvalid(t *testing.T) {
	for categories, cause := range map[string]string{
		`null`:                            `"categories" must be an object`,
		`{}, "tokenizer": 1`:              `"tokenizer" must be a string`,
		`{"x": []}`:                       `"x": must be an object`,
		`{"free": {"label": null}}`:       `"label" must be a string`,
		`{"mcp": {"sections": [1]}}`:      "array of strings",
		`{"mcp": {"color": 256}}`:         "0 to 255",
		`{"mcp": {"color": 1.5}}`:         "0 to 255",
		`{"system": {"sections": ["a"]}}`: "cannot claim",
		`{"mcp": {"after": "system"}}`:    "built-in",
		`{"x": {"label": "X"}}`:           "a new category needs",
		`{"x": {"label": "X", "sections": ["a"], "after": "free"}}`: `names "free"`,
		`{"tools": {"sections": ["skills"]}}`:                       "claimed twice",
		`{"tools": {"sections": ["a", "a"]}}`:                       "claimed twice",
	} {
		s, cwd := categorySettings(t, `{"tokenizer": "wc", "categories": `+categories+`}`, `{}`, true)
		config, err := s.ContextConfig(cwd, "", false)
		if err != nil || !reflect.DeepEqual(config, ContextConfig{Categories: record.DefaultCategories()}) {
			t.Errorf("%s: got %v, %v, want the defaults", categories, config, err)
		}
		if p := s.Problems; len(p) != 1 || p[0].Code != record.BadConfig ||
			filepath.ToSlash(p[0].File) != globalCategoryFile || !strings.Contains(p[0].Message, cause) {
			t.Errorf("%s: warned %v, want %s", categories, p, cause)
		}
	}
}

func TestContextConfigTokenizer(t *testing.T) {
	const theirs = `{"tokenizer": "theirs"}`
	for name, c := range map[string]struct {
		project, file string
		trusted, flag bool
		want, warning string
	}{
		"untrusted":          {project: theirs, want: "mine"},
		"trusted by Pi":      {project: theirs, trusted: true, want: "mine", warning: "--trust-project"},
		"flag":               {project: theirs, flag: true, want: "theirs"},
		"turned off":         {project: `{"tokenizer": ""}`, trusted: true},
		"broken project":     {project: `{"tokenizer`, flag: true, want: "mine", warning: "not valid JSON"},
		"not an object":      {project: `[]`, flag: true, want: "mine", warning: "not a JSON object"},
		"own file":           {project: theirs, file: "own.json", trusted: true, want: "own"},
		"project file named": {project: theirs, file: projectCategoryFile, warning: "--trust-project"},
	} {
		s, cwd := categorySettings(t, `{"tokenizer": " mine "}`, c.project, c.trusted)
		config, err := s.ContextConfig(cwd, c.file, c.flag)
		if err != nil || config.TokenizerCommand != c.want {
			t.Errorf("%s: got %q, %v, want %q", name, config.TokenizerCommand, err, c.want)
		}
		warning := ""
		for _, p := range s.Problems {
			warning += p.Message
		}
		if (warning == "") != (c.warning == "") || !strings.Contains(warning, c.warning) {
			t.Errorf("%s: warned %q, want %q", name, warning, c.warning)
		}
	}
}

func TestContextConfigWithoutProject(t *testing.T) {
	s, cwd := categorySettings(t, "", `{"tokenizer": "theirs"}`, true)
	for _, dir := range []string{"", "repo", `C:\no\such\repo`, filepath.Join(cwd, "gone")} {
		config, err := s.ContextConfig(dir, "", true)
		if err != nil || config.TokenizerCommand != "" || len(s.Problems) > 0 {
			t.Errorf("%q: got %q, %v, %v", dir, config.TokenizerCommand, err, s.Problems)
		}
	}
	for _, file := range []string{"missing.json", "repo"} {
		if _, err := s.ContextConfig(cwd, file, false); err == nil || !strings.Contains(err.Error(), file) {
			t.Errorf("%s: got %v, want an error naming it", file, err)
		}
	}
}
