package cli

import (
	"cmp"
	"fmt"
	"io"
	"os/exec"
	"runtime"

	"piscope/analyze/exported"
	"piscope/export/rewrite"
	"piscope/internal/safefile"
	"piscope/internal/store"
	"piscope/query"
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
	Keep         string `enum:"conversation,everything" default:"conversation" placeholder:"WHAT" help:"With --detail: conversation (the default), or everything to keep abandoned branches, !! commands and edited messages too."`
	Open         bool   `help:"Open the file in a browser."`
	Force        bool   `help:"Overwrite the file if it exists."`
	AllowOutside bool   `help:"Allow writing outside the current, home and temporary directories."`
	maskFlags
	windowFlags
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
	path := a.Store.Abs(c.Output)
	if err := safefile.Check(path, files); err != nil {
		return err
	}
	// Masking one huge string cannot be stopped midway.
	var withheld []exported.Removal
	html, err := store.UnlessInterrupted(a.ctx, func() (html []byte, err error) {
		html, withheld, err = page.Make(a.ctx, in.Input, query.ReportOptions{WindowSettings: c.settings(), Detail: c.Detail, Masks: c.masks(), Keep: rewrite.Keep(c.Keep)},
			page.Commands{Line: in.commandLine, Patterns: in.commandPatterns, Review: in.historyReview(), Limits: in.limitsOptions(0)})
		return html, err
	})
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
	result := report.SavedResult{File: c.Output, Bytes: int64(len(html)), Detail: c.Detail, Withheld: withheld}
	if err := in.print(c, "report", result, func() render.View { return report.Saved(result) }); err != nil || !c.Open {
		return err
	}
	return openInBrowser(path)
}

// historyReview spells the command that reviews all that this run read. It cannot filter by model.
func (in *input) historyReview() string {
	whole := *in
	whole.flags.Model = ""
	whole.targets.AllWorkspaces = !in.named && in.targets.Workspace == ""
	return whole.commandLine("review", nil)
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
