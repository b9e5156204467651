//go:build unix

package main

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"piscope/internal/sessiontest"
)

// TestMain lets a test run this binary as piscope.
func TestMain(m *testing.M) {
	if os.Getenv("PISCOPE_TEST_MAIN") != "" {
		main()
	}
	m.Run()
}

// Output that nobody reads keeps the first signal from ending the run.
func TestSecondSignalLeavesNoTemporaryFile(t *testing.T) {
	s := sessiontest.New("one", "/home/dev/app", time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC))
	s.User(strings.Repeat("some words ", 200_000))
	tmp := t.TempDir()
	cmd := exec.CommandContext(t.Context(), os.Args[0], "timeline", "-", "--event", "1")
	cmd.Env, cmd.Stdin = []string{"PISCOPE_TEST_MAIN=1", "TMPDIR=" + tmp, "HOME=" + t.TempDir()}, bytes.NewReader(s.Bytes())
	out, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("cannot start")
	}
	if _, err := out.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	if files, _ := os.ReadDir(tmp); len(files) != 1 {
		t.Fatalf("standard input was copied to %v", files)
	}
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} { // two of a kind can merge
		if err := cmd.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
	}
	err = cmd.Wait()
	if files, _ := os.ReadDir(tmp); len(files) != 0 || cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("%v, leaving %v", err, files)
	}
}
