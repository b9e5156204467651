package sessiontest

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Program finds the first of these programs for a test that drives it. The test
// is skipped with -short, and also if none is installed, except that with CI set it then fails.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	if testing.Short() {
		t.Skipf("drives %s", names[0])
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	missing := "needs " + strings.Join(names, " or ") + " on PATH"
	if os.Getenv("CI") != "" {
		t.Fatal(missing)
	}
	t.Skip(missing)
	return ""
}
