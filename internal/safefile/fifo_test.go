//go:build linux || darwin

package safefile

import (
	"errors"
	"path/filepath"
	"syscall"
	"testing"
)

func TestRefusesAPipe(t *testing.T) {
	dir := t.TempDir()
	must(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
	if err := Check("pipe", Options{Cwd: dir, Force: true}); !errors.Is(err, ErrNotRegular) {
		t.Errorf("got %v", err)
	}
}
