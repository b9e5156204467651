package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"piscope/analyze"
	st "piscope/internal/sessiontest"
	"piscope/render"
	"piscope/report"
	"piscope/report/page"
)

// reportFixtures has a file of each format, relative to the repository.
var reportFixtures = map[string]string{
	"session":               "fixtures/session.jsonl",
	"version 1":             "fixtures/agent/sessions/--home-dev-notes--/2026-06-10T19-42-17-754Z_1f6a90c3-27be-4d15-8a40-c9d3e7b1552e.jsonl",
	"damaged":               "fixtures/odd/damaged.jsonl",
	"unpriced":              "fixtures/odd/unpriced.jsonl",
	"loop trace":            "fixtures/traces/agent-loop-2026-06-22T09-57-00-000Z.json",
	"stream":                "fixtures/traces/json-mode.jsonl",
	"debug export":          "fixtures/traces/debug-export-20260709-133900.jsonl",
	"Markdown debug export": "fixtures/traces/debug-export-20260709-133900.md",
}

// saveReport writes a report and returns its path.
func saveReport(t testing.TB, sh shell, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	sh.ok(t, append([]string{"report", "--output", path}, args...)...)
	return path
}

// readTuple fills a struct that the page holds as an array.
func readTuple(dec *jsontext.Decoder, pointer any) error {
	v := reflect.ValueOf(pointer).Elem()
	if v.Kind() != reflect.Struct || v.NumField() == 0 || v.Field(0).Type() != reflect.TypeFor[render.Tuple]() {
		return jsonv2.SkipFunc
	}
	_, err := dec.ReadToken()
	for i := 1; i < v.NumField() && err == nil; i++ {
		err = jsonv2.UnmarshalDecode(dec, v.Field(i).Addr().Interface())
	}
	_, closeErr := dec.ReadToken()
	return cmp.Or(err, closeErr)
}

// reportData writes a report and decodes the data inside it.
func reportData(t testing.TB, sh shell, args ...string) page.Data {
	t.Helper()
	text := fileText(t, saveReport(t, sh, args...))
	element := func(id string) string {
		_, rest, _ := strings.Cut(text, `<script id="`+id+`" type="application/json">`)
		content, _, _ := strings.Cut(rest, "</script>")
		return content
	}
	var data page.Data
	if err := jsonv2.Unmarshal([]byte(element("data")), &data, jsonv2.WithUnmarshalers(jsonv2.UnmarshalFromFunc(readTuple))); err != nil {
		t.Fatal(err)
	}
	if data.Session != nil {
		data.Session.Payloads = decodeJSON[[]json.RawMessage](t, element("payloads"))
	}
	return data
}

func wantAbsent(t *testing.T, page string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if i := strings.Index(page, text); i >= 0 {
			t.Errorf("the page has %q: %s", text, page[max(i-150, 0):min(i+50, len(page))])
		}
	}
}

func TestReportFileRules(t *testing.T) {
	sh, session := shell{Home: t.TempDir()}, string(st.Numbered(1, "hello").Bytes())
	input, output := putFile(t, filepath.Join(sh.Home, "in.jsonl"), session), putFile(t, filepath.Join(sh.Home, "out.html"), "mine")
	if err := os.Chmod(output, 0o644); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{
		"--force": {"--output", output}, "input": {"--output", input, "--force"}, "directory": {"--output", ".", "--force"},
	} {
		if out := sh.run(t, append([]string{"report", input}, args...)...); out.Status != exitError || !strings.Contains(out.Stderr, want) {
			t.Errorf("%q: %+v, want %q", args, out, want)
		}
	}
	if fileText(t, input) != session || fileText(t, output) != "mine" {
		t.Error("a refused report changed a file")
	}
	saved := runJSON[report.SavedResult](t, sh, "report", input, "--output", output, "--force")
	if page := fileText(t, output); !strings.HasPrefix(page, "<!doctype html>") || saved.Bytes != int64(len(page)) {
		t.Errorf("--force reported %+v and wrote %d bytes", saved, len(page))
	}
	for _, path := range []string{output, saveReport(t, sh, input)} {
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("%s is not private: %v, %v", path, info, err)
		}
	}
	if got := treeOf(t, sh.Home); !slices.Equal(got, []string{"in.jsonl", "out.html"}) {
		t.Errorf("left behind %q", got)
	}
}

func TestReportOfAHistoryAgreesWithUsage(t *testing.T) {
	sh, seen := demoShell(t), map[int64]bool{}
	for _, flags := range []string{"", "--workspace /home/dev/harbor", "--workspace /home/dev/notes", "--since 2026-06-17", "--until 2026-06-26", "--model haiku", "--since 2026-07-10"} {
		data, want := reportData(t, sh, strings.Fields(flags)...), runJSON[analyze.Total](t, sh, strings.Fields("usage "+flags)...)
		if data.Stats.Total != want || data.History == nil {
			t.Fatalf("%q: got %+v, want a history with %+v", flags, data.Stats.Total, want)
		}
		if seen[want.Tokens.Total] {
			t.Errorf("%q selects the same as another case", flags)
		}
		seen[want.Tokens.Total] = true
		var sum page.ModelSpend
		for _, slice := range data.History.Days.Slices {
			for _, part := range slice.Spend {
				sum.Cost, sum.Tokens = sum.Cost+part.Cost, sum.Tokens+part.Tokens
			}
		}
		if sum.Tokens != want.Tokens.Total || !sameCost(analyze.Dollars(sum.Cost), float64(want.Cost)) {
			t.Errorf("%q: the days add up to %+v, want %+v", flags, sum, want.Spend)
		}
	}
}

func TestReportOfEachFormatAgreesWithUsage(t *testing.T) {
	sh := demoShell(t)
	for name, file := range reportFixtures {
		want := runJSON[analyze.Total](t, sh, "usage", file)
		for _, detail := range []bool{false, true} {
			page := reportData(t, sh, file, fmt.Sprint("--detail=", detail))
			if page.Stats.Total != want || page.Session == nil {
				t.Fatalf("%s: got %+v, want a session with %+v", name, page.Stats.Total, want)
			}
			if s := page.Session; len(s.Events) == 0 || detail != (len(s.Payloads) > 0) || (page.WarningCount > 0) != (name == "damaged" || name == "unpriced") {
				t.Errorf("%s, detail %t: %d events, %d payloads, warnings %+v", name, detail, len(s.Events), len(s.Payloads), page.Warnings)
			}
		}
	}
}
