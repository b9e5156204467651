package report

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestPackedJSONBreaksNoName(t *testing.T) {
	name := "my gateway/" + strings.Repeat("a long name ", 8)
	text, err := json.MarshalIndent(map[string]map[string]int{name: {"reserveTokens": 5}}, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	want := "{\n\"" + name + "\": {\n\"reserveTokens\": 5 } }"
	if got := strings.Join(packed(string(text)), "\n"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
