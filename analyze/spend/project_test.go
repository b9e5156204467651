package spend

import (
	"testing"

	"piscope/internal/record"
)

func TestAProjectOnWindowsHasOneKey(t *testing.T) {
	var f Folders
	if a, b := f.Project(&record.Session{Cwd: `C:\src\Shop`}), f.Project(&record.Session{Project: `c:/src/shop`}); a != `C:\src\Shop` || b != a {
		t.Errorf("got %s and %s", a, b)
	}
}
