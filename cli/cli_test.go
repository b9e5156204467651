package cli

import (
	"io/fs"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	var sh shell
	index := sh.ok(t, "--help").Stdout
	for _, c := range commands() {
		if !slices.Contains(captures(`(?m)(?:^  |:  +|, )([a-z]+)`, index), c.name) {
			t.Errorf("--help does not list %s", c.name)
		}
		help := sh.ok(t, c.name, "--help").Stdout
		want := "  piscope " + c.name
		if c.name == defaultCommand {
			want = "  piscope\n"
		}
		if _, examples, _ := strings.Cut(help, "Examples:"); !strings.Contains(examples, want) {
			t.Errorf("%s has no example:\n%s", c.name, help)
		}
		if other := sh.ok(t, "help", c.name).Stdout; other != help {
			t.Errorf("`help %s` differs from --help:\n%s", c.name, other)
		}
	}
}

// A failingWriter fails as an os.File does.
type failingWriter struct{ cause error }

func (w failingWriter) Write([]byte) (int, error) {
	return 0, &fs.PathError{Op: "write", Path: "/dev/stdout", Err: w.cause}
}

func TestClosedPipeIsQuietAndFullDiskIsNot(t *testing.T) {
	for _, line := range []string{"overview", "stats --json", "sessions --format csv", "usage --format markdown", "--help"} {
		for cause, want := range map[syscall.Errno]int{syscall.EPIPE: 0, syscall.ENOSPC: 1} {
			var stderr strings.Builder
			status := Run(t.Context(), strings.Fields(line), demoShell(t).env(t, failingWriter{cause}, &stderr))
			if status != want || (stderr.Len() == 0) != (want == 0) {
				t.Errorf("%s, %v: status %d, stderr %q", line, cause, status, stderr.String())
			}
		}
	}
}
