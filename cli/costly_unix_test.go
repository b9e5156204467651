//go:build unix

package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func pipeAt(t *testing.T, path string) string {
	if err := syscall.Mkfifo(path+".new", 0o600); err != nil || os.Rename(path+".new", path) != nil {
		t.Error("cannot make a pipe:", err)
	}
	return path
}

func TestCostlyPipeForSettings(t *testing.T) {
	dir := t.TempDir()
	session := saveSessions(t, t.TempDir(), turnsSession("one", 1))[0]
	for _, name := range []string{"settings.json", "models.json", "models-store.json", "auth.json"} {
		pipeAt(t, filepath.Join(dir, name))
	}
	if out := (shell{}).ok(t, "context", session, "--agent-dir", dir); !strings.Contains(out.Stderr, "not a regular file") {
		t.Errorf("no warning in %q", out.Stderr)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if out := runLine(ctx, t, "stats --secrets-file IN", pipeAt(t, filepath.Join(dir, "secrets")), nil); out.Status != exitInterrupted {
		t.Errorf("waiting for secrets: %+v", out)
	}
}

// A trigger acts when it is given some text.
type trigger struct {
	at  string
	act func()
}

func (s trigger) Write(p []byte) (int, error) {
	if strings.Contains(string(p), s.at) {
		s.act()
	}
	return len(p), nil
}

func TestCostlyFollowedFileBecomesAPipe(t *testing.T) {
	path := saveSessions(t, t.TempDir(), turnsSession("one", 1))[0]
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	out := runLine(ctx, t, "timeline IN --follow", path, func(e *Env) {
		e.Stdout, e.Stderr = trigger{"read", func() { pipeAt(t, path) }}, trigger{"not a regular file", cancel}
	})
	if out.Status != 0 {
		t.Errorf("status %d", out.Status)
	}
}
