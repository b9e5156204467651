package catalog

import (
	"reflect"
	"strings"
	"testing"

	"piscope/internal/record"
)

func TestEveryRowIsFound(t *testing.T) {
	previous, rows := "", 0
	for line := range strings.Lines(table) {
		if line[0] == '#' {
			continue
		}
		key, row, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if key <= previous {
			t.Errorf("%q is out of order", key)
		}
		if got, _ := search(table, key); got != row {
			t.Errorf("%s: row %q, want %q", key, got, row)
		}
		if info, ok := lookup(key); !ok || info.Window <= 0 {
			t.Errorf("%s: %+v, %v", key, info, ok)
		}
		previous, rows = key, rows+1
	}
	if rows < 1693 || Generated().Year() < 2026 {
		t.Errorf("%d rows of %v: less than Pi 1.10.0 alone holds", rows, Generated())
	}
}

func TestRetiredModel(t *testing.T) {
	info, _ := lookup("anthropic/claude-3-opus-20240229")
	want := record.Prices{Input: 15, Output: 75, CacheRead: 1.5, CacheWrite: 18.75}
	if info.Window != 200000 || info.WindowSource != "catalog" || info.Prices == nil || !reflect.DeepEqual(*info.Prices, want) {
		t.Errorf("got %+v, prices %+v", info, info.Prices)
	}
}

func TestUnknown(t *testing.T) {
	for _, key := range []string{"", "# provider/model", "anthropic/", "anthropic/claude-3", "~", "a\nb"} {
		if info, ok := lookup(key); ok {
			t.Errorf("%q: found %+v", key, info)
		}
	}
	if info, ok := parseRow("100\t-\t-\t-\t-\t{}"); !ok || info.Window != 100 || info.Prices != nil {
		t.Errorf("unpriced row: %+v, %v", info, ok)
	}
}

func BenchmarkLookup(b *testing.B) {
	for b.Loop() {
		lookup("anthropic/claude-3-opus-20240229")
	}
}

func lookup(key string) (record.ModelInfo, bool) {
	m, ok := Find(key)
	return m.Info(key), ok
}
