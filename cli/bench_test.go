package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkCommands runs over the history in PISCOPE_BENCH_DIR, else over the fixtures.
func BenchmarkCommands(b *testing.B) {
	dir := cmp.Or(os.Getenv("PISCOPE_BENCH_DIR"), "../fixtures/agent/sessions")
	for _, line := range []string{"usage", "why", "whatif", "review", "limits", "doctor", "search EADDRNOTAVAIL", "report --allow-outside --force --output " + filepath.Join(b.TempDir(), "report.html")} {
		words := strings.Fields(line)
		if words[0] != "report" {
			words = append(words, "--json")
		}
		b.Run(words[0], func(b *testing.B) {
			for b.Loop() {
				shell{}.ok(b, append(words, dir)...)
			}
		})
	}
}
