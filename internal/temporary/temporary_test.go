package temporary

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAbandonWaitsForAHoldAndRemovesWhatItMade(t *testing.T) {
	dir := t.TempDir()
	release, left := Hold(), make(chan []os.DirEntry)
	go Abandon(func() {
		entries, _ := os.ReadDir(dir)
		left <- entries
	})
	for _, name := range []string{"stage", "kept"} {
		if err := os.MkdirAll(filepath.Join(dir, name, "below"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	Add(filepath.Join(dir, "stage"))
	release()
	if entries := <-left; len(entries) != 1 || entries[0].Name() != "kept" {
		t.Errorf("left %v", entries)
	}
}
