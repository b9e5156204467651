package redact

import (
	"slices"
	"strings"
	"testing"
)

func TestAcross(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2c3", 6)
	for _, tc := range []struct {
		name     string
		in, want []string
		found    int
	}{
		{"three pieces", []string{"a " + token[:9], "", token[9:20], token[20:] + " b"}, []string{"a " + Mask, "", Mask, Mask + " b"}, 1},
		{"name, then value", []string{"DB_PASSWORD=", "plum81Tree ok"}, []string{"DB_PASSWORD=", Mask + " ok"}, 1},
		{"whole in one part", []string{"a ", token + " b"}, []string{"a ", token + " b"}, 0},
		{"prose", []string{"the token", "izer is slow"}, []string{"the token", "izer is slow"}, 0},
	} {
		found := 0
		if got := New().Across(tc.in, func(Kind, string) { found++ }); !slices.Equal(got, tc.want) || found != tc.found {
			t.Errorf("%s: %q with %d found, want %q with %d", tc.name, got, found, tc.want, tc.found)
		}
	}
}
