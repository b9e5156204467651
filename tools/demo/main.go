// Demo writes the session files in fixtures/: an invented month of one
// developer's work with Pi. Run it from the repository root.
package main

import (
	"log"
	"os"
	"path/filepath"

	st "piscope/internal/sessiontest"
)

const historyDir = "agent/sessions/"

func main() {
	log.SetFlags(0)
	if _, err := os.Stat("go.mod"); err != nil {
		log.Fatal("demo: run it from the repository root: ", err)
	}
	if err := write("fixtures"); err != nil {
		log.Fatal("demo: ", err)
	}
}

// generate returns every session file by its slash-separated path below fixtures/.
func generate() map[string][]byte {
	show := doubleBooking()
	original, forkPoint := berthSearch()
	parent, child, childPath := rateLimits()
	files := map[string][]byte{
		"session.jsonl":        show.Bytes(),
		"long.jsonl":           queryPort().Bytes(),
		"limit.jsonl":          planLimit().Bytes(),
		"brief.jsonl":          brief().Bytes(),
		historyDir + childPath: child.Bytes(),
		"odd/damaged.jsonl":    damaged(),
		"odd/unpriced.jsonl":   unpriced().Bytes(),

		"traces/agent-loop-2026-06-22T09-57-00-000Z.json": slowQueries().LoopTrace(),
		"traces/json-mode.jsonl":                          slowQueries().Stream(),
	}
	for _, s := range []*st.Session{
		readingList(), original, berthSearchFork(original, forkPoint), slowQueries(), parent,
		releaseNotes(), invoiceAudit(), driverUpgrade(), show,
	} {
		files[historyDir+s.RelPath()] = s.Bytes()
	}
	return files
}

// write replaces the generated files below dir and leaves all others alone.
func write(dir string) error {
	for name, data := range generate() {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, data, 0o644); err != nil {
			return err
		}
	}
	return nil
}
