//go:build unix

package tokenize

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestCommandRunsOncePerDistinctText(t *testing.T) {
	dir := t.TempDir()
	c := Command(t.Context(), `printf x >>runs; echo "tokens: $(wc -c) of 99"`, dir)
	wantCounts(t, c, []string{"abc", "", "abc", "hello"}, 3, 0, 3, 5)
	wantCounts(t, c, []string{"hello"}, 5)
	if runs, err := os.ReadFile(filepath.Join(dir, "runs")); string(runs) != "xx" {
		t.Errorf("runs = %q, error %v; want two", runs, err)
	}
}

func TestCommandMayIgnoreInputAndPrintMuch(t *testing.T) {
	c := Command(t.Context(), "echo 7; head -c 1000000 /dev/zero", "")
	wantCounts(t, c, []string{strings.Repeat("a", 1<<20)}, 7)
}

func TestCommandFailures(t *testing.T) {
	for command, want := range map[string]string{
		`echo 5; printf '\nbad\r\nmore\n' >&2; exit 3`: "exit status 3: bad",
		"kill -KILL $$":                    "signal: killed",
		"./missing":                        "exit status 127: ",
		"echo none; echo x >&2":            "printed no number: x",
		"echo 99999999999":                 "printed a number too large",
		"head -c 65535 /dev/zero; echo 12": "printed too much output",
	} {
		c := Command(t.Context(), command, t.TempDir())
		wantCounts(t, c, []string{"123456789"}, 3)
		if !strings.HasPrefix(c.Failure(), want) {
			t.Errorf("%s: failure = %q, want %q", command, c.Failure(), want)
		}
	}
}

func TestCommandThatCannotStart(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for want, c := range map[string]Counter{
		"interrupted":  Command(cancelled, "echo 9", ""),
		"no such file": Command(t.Context(), "echo 9", filepath.Join(t.TempDir(), "gone")),
	} {
		wantCounts(t, c, []string{"a"}, 1)
		if !strings.Contains(c.Failure(), want) {
			t.Errorf("failure = %q, want %q", c.Failure(), want)
		}
	}
}

func TestCommandStopsAfterFailure(t *testing.T) {
	c := Command(t.Context(), "grep -q good && echo 50", "")
	wantCounts(t, c, []string{"good"}, 50)
	wantCounts(t, c, []string{"bad"}, 1)
	wantCounts(t, c, []string{"good", "also good"}, 50, 3)
}

func TestCommandEndsItsChildren(t *testing.T) {
	for command, want := range map[string]string{
		"sleep 900 >held & wait":    "timed out after 2s",
		"sleep 900 >held & echo 50": "left a process holding its output open",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			fifo := filepath.Join(dir, "held")
			if err := syscall.Mkfifo(fifo, 0o600); err != nil {
				t.Fatal(err)
			}
			ended := make(chan error)
			go func() { // reaches the end only once the child is gone
				held, err := os.Open(fifo)
				if err == nil {
					_, _ = io.Copy(io.Discard, held)
					err = held.Close()
				}
				ended <- err
			}()
			_, err := shell{command, dir, 2 * time.Second}.count(t.Context(), "a")
			if err == nil || err.Error() != want {
				t.Errorf("error = %v, want %q", err, want)
			}
			if err := <-ended; err != nil {
				t.Error(err)
			}
		})
	}
}

func TestFailedCommandIsNotCredited(t *testing.T) {
	const command = "grep -q good && echo 9"
	for first, want := range map[string]string{"good": command + ", then chars/4", "bad": "chars/4"} {
		c := Command(t.Context(), command, "")
		c.Count(first)
		wantCounts(t, c, []string{"worse"}, 2)
		if c.Name() != want {
			t.Errorf("after %q: named %q, want %q", first, c.Name(), want)
		}
	}
}
