package cli

import (
	"cmp"
	"os"
	"strings"
	"testing"
)

// BenchmarkCommands runs over the history in PISCOPE_BENCH_DIR, else over the fixtures.
func BenchmarkCommands(b *testing.B) {
	dir := cmp.Or(os.Getenv("PISCOPE_BENCH_DIR"), "../fixtures/agent/sessions")
	for _, line := range []string{"usage", "why", "whatif", "search EADDRNOTAVAIL"} {
		words := strings.Fields(line)
		b.Run(words[0], func(b *testing.B) {
			for b.Loop() {
				shell{}.ok(b, append(words, dir, "--json")...)
			}
		})
	}
}
