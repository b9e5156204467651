package page

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"piscope/export/rewrite"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/internal/scan"
	st "piscope/internal/sessiontest"
	"piscope/internal/store"
	"piscope/query"
)

// A request is what a user chooses of a page.
type request struct {
	detail, personal bool
	workspace        string
	filter           scan.Filter
}

var (
	detailed = request{detail: true}
	// oneDay is the day that began two days before that of sessiontest.Now.
	oneDay = request{detail: true, filter: scan.Filter{
		Since: time.Date(2026, 7, 8, 0, 0, 0, 0, time.UTC).UnixMilli(), Until: time.Date(2026, 7, 9, 0, 0, 0, 0, time.UTC).UnixMilli() - 1,
	}}
)

func (r request) page(t *testing.T, target string) string {
	t.Helper()
	dir := t.TempDir()
	reader := &query.Reader{
		Store:    store.Open(store.Options{Cwd: dir, Home: dir, Getenv: func(string) string { return "" }}),
		Redactor: redact.New(), Zone: time.UTC, Now: func() time.Time { return st.Now },
		Progress: func([]*record.Session, map[*record.Session]bool) (func(int64), func()) {
			return func(int64) {}, func() {}
		},
	}
	in, err := reader.Open(t.Context(), store.Request{Targets: []string{target}, Workspace: r.workspace}, r.filter)
	must(t, err)
	html, _, err := Make(t.Context(), in, query.ReportOptions{Detail: r.detail, Keep: rewrite.Conversation, Masks: redact.Masks{Personal: r.personal}}, Commands{
		Line:     func(name string, _ *record.Session, _ ...string) string { return name },
		Patterns: func(*record.Session) (none [3]string) { return none },
	})
	must(t, err)
	return string(html)
}

// data decodes what the page of one session holds.
func (r request) data(t *testing.T, target string) (d Data) {
	t.Helper()
	html := r.page(t, target)
	must(t, json.Unmarshal([]byte(element(html, "data")), &d))
	must(t, json.Unmarshal([]byte(element(html, "payloads")), &d.Session.Payloads))
	return d
}

func element(html, id string) string {
	_, rest, _ := strings.Cut(html, `<script id="`+id+`" type="application/json">`)
	content, _, _ := strings.Cut(rest, "</script>")
	return content
}

// history saves sessions in a new folder.
func history(t *testing.T, sessions ...*st.Session) string {
	t.Helper()
	dir := t.TempDir()
	for _, s := range sessions {
		_, err := s.Save(dir)
		must(t, err)
	}
	return dir
}

func tempFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
