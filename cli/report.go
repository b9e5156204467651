package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"time"

	"piscope/export/rewrite"
	"piscope/internal/redact"
	"piscope/internal/safefile"
	"piscope/internal/store"
	"piscope/render"
	"piscope/report"
	"piscope/report/page"
)

type reportCmd struct {
	targetFlags
	filterFlags
	outputFlags
	Output       string `required:"" short:"o" placeholder:"FILE" help:"The HTML file to write."`
	Detail       bool   `help:"Include conversation text, masked as in an export."`
	Open         bool   `help:"Open the file in a browser."`
	Force        bool   `help:"Overwrite the file if it exists."`
	AllowOutside bool   `help:"Allow a path outside the current, home and temporary directories."`
	maskFlags
	windowFlags

	strict *redact.Strict
}

func (*reportCmd) Help() string {
	return `One session or trace gives a page to explore it; several give a page on the history. The file works offline and loads nothing from the network.

Examples:

	piscope report --output history.html --open
	piscope report session.jsonl --detail --output session.html`
}

func (c *reportCmd) run(a *app) error {
	in, err := a.open(c.targetFlags, c.filterFlags, store.WholeHistory)
	if err != nil {
		return err
	}
	files := a.fileOptions(c.Force, c.AllowOutside)
	path := a.store.Abs(c.Output)
	if err := safefile.Check(path, files); err != nil {
		return err
	}
	html, err := untilInterrupted(a.ctx, func() ([]byte, error) { return c.html(in) })
	if err != nil {
		return err
	}
	err = safefile.Write(path, files, func(w io.Writer) error {
		_, err := w.Write(html)
		return cmp.Or(err, a.ctx.Err())
	})
	if err != nil {
		return err
	}
	result := report.SavedResult{File: c.Output, Bytes: int64(len(html)), Detail: c.Detail}
	if err := in.print(c, "report", result, func() render.View { return report.Saved(result) }); err != nil || !c.Open {
		return err
	}
	return openInBrowser(path)
}

// html makes the page in memory, so that leaving it half done leaves no file.
func (c *reportCmd) html(in *input) (html []byte, err error) {
	a := in.app
	single := len(in.Sessions) == 1 && !in.Sessions[0].OutOfScope
	if c.Detail || single { // learning would slow the figures of a whole history many times over
		if err := a.learnSecrets(in.Sessions); err != nil {
			return nil, err
		}
	}
	c.strict, err = c.learnStrict(in)
	if err != nil {
		return nil, err
	}
	withoutHomes := rewrite.Scrubber(a.env.Home, in.Sessions)
	scrub := func(s string) string { return c.strict.String(withoutHomes(s)) }
	if c.strict != nil {
		a.redactor = a.redactor.WithPreviews(scrub)
	}
	build := c.historyPage
	if single {
		build = c.sessionPage
	}
	data, err := build(in)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = page.Write(&out, data, a.redactor, scrub)
	return out.Bytes(), err
}

// untilInterrupted abandons work soon after ctx ends, since masking one huge
// string cannot be stopped midway.
func untilInterrupted(ctx context.Context, work func() ([]byte, error)) ([]byte, error) {
	const grace = 100 * time.Millisecond // for a scan to stop and clear its progress bar
	var result []byte
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		result, err = work()
	}()
	select {
	case <-done:
		return result, err
	case <-ctx.Done():
	}
	select {
	case <-done:
	case <-time.After(grace):
	}
	return nil, ctx.Err()
}

// openInBrowser hands an absolute path to the desktop, and does not wait for it.
func openInBrowser(path string) error {
	cmd := exec.Command("xdg-open", path)
	switch runtime.GOOS {
	case "darwin":
		cmd = exec.Command("open", path)
	case "windows":
		cmd = exec.Command("rundll32", "url.dll,FileProtocolHandler", path)
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("--open: the report was written, but no browser could be started: %w", err)
	}
	return cmd.Process.Release()
}
