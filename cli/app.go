package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/internal/safefile"
	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

// An app is one run of one command.
type app struct {
	globalFlags
	ctx context.Context
	env Env
	query.Reader
	// keep, if set, takes the result in place of printing.
	keep   func(*report.Page)
	opened *input      // the latest
	shown  render.View // the screen that was printed, if any
}

func (a *app) execute(cmd runner) (err error) {
	a.Zone, a.Now, a.Reader.Workers, a.Progress = a.env.Local, a.env.Now, int(a.globalFlags.Workers), a.startProgress
	if a.Timezone != "" && a.Timezone != "local" {
		a.Zone, err = time.LoadLocation(a.Timezone)
		if err != nil {
			return fmt.Errorf("--timezone: unknown zone %q; use a name such as UTC or Europe/Madrid", a.Timezone)
		}
	}
	if slices.Contains(a.SessionsDirs, "") { // as an unset shell variable leaves
		if len(a.SessionsDirs) > 1 {
			return errors.New("--sessions-dir is repeated, and one of its folders is empty text")
		}
		a.SessionsDirs = nil
	}
	a.Store = store.Open(store.Options{
		Cwd: a.env.Cwd, Home: a.env.Home, Getenv: a.env.Getenv, AgentDir: a.AgentDir, SessionsDirs: a.SessionsDirs, Descendants: a.Descendants,
	})
	defer func() { err = errors.Join(err, a.Store.Close()) }()
	if a.SecretsFile != "" {
		a.Literals, err = a.Store.Secrets(a.ctx, a.SecretsFile)
		if err != nil {
			return fmt.Errorf("--secrets-file: %w", err)
		}
	}
	a.Literals = append(a.Literals, a.Store.Credentials()...)
	a.Redactor = redact.New(a.Literals...)
	if a.Strict && !endless(cmd) {
		a.env.Stdout = drain{a.env.Stdout}
	}
	if err := cmd.run(a); err != nil && !closedPipe(err) {
		return err
	}
	if n := len(a.Warnings()); a.Strict && n > 0 {
		return checkFailed{"--strict: " + render.Plural(int64(n), "warning")}
	}
	return nil
}

func (a *app) now() time.Time { return a.Now().In(a.Zone) }

// options completes a layout with what the terminal and the global flags say.
func (a *app) options(l layout) render.Options {
	o := l.options()
	o.Width, o.Location, o.Redactor = a.env.width(), a.Zone, a.Redactor
	o.Now = a.env.Now()
	colorTerminal := a.env.Width > 0 && a.env.Getenv("NO_COLOR") == "" && a.env.Getenv("TERM") != "dumb"
	o.Color = a.Color == "always" || a.Color == "auto" && colorTerminal
	return o
}

// print writes a command's result, then its warnings unless JSON holds them. A closed
// pipe is no error, so that the command goes on to its verdict.
func (a *app) print(l layout, doc report.Document) error {
	o := a.options(l)
	doc.Warnings = a.Warnings()
	if a.keep != nil && doc.View != nil {
		a.keep(report.NewPage(doc, o))
		return nil
	}
	if layOut := doc.View; layOut != nil && o.Format != render.FormatCSV {
		doc.View = func() render.View { a.shown = layOut(); return a.shown }
	}
	return a.finish(o.Format, report.Write(a.env.Stdout, doc, o))
}

// printText is print for output that is already rendered.
func (a *app) printText(format render.Format, text string) error {
	_, err := io.WriteString(a.env.Stdout, text)
	return a.finish(format, err)
}

func (a *app) finish(format render.Format, err error) error {
	switch {
	case closedPipe(err):
		return nil
	case err == nil && format != render.FormatJSON:
		a.printWarnings()
	}
	return outputError(err)
}

func (a *app) printWarnings() {
	const most = 10
	warnings := a.Warnings()
	if !a.Strict { // which fails on each of them, and so lists each
		warnings = report.Untold(warnings, a.shown)
		relayed := a.env.Width == 0 && a.env.width() > 0            // as by Pi, which sets COLUMNS
		if (a.env.StderrIsTerminal || relayed) && a.opened != nil { // a log keeps the files' names
			files := *a.opened
			files.flags = filterFlags{} // damage belongs to no date or model
			warnings = report.FoldDamage(warnings, files.commandLine("doctor", nil))
		}
	}
	for _, w := range warnings[:min(most, len(warnings))] {
		a.printWarning(w)
	}
	if more := len(warnings) - most; more > 0 {
		a.say("%s; --json lists them all", render.Plural(int64(more), "more warning"))
	}
}

func (a *app) printWarning(w record.Problem) {
	switch {
	case w.Line > 0:
		a.say("warning: %s:%d: %s", w.File, w.Line, w.Message)
	case w.File != "":
		a.say("warning: %s: %s", w.File, w.Message)
	default:
		a.say("warning: %s", w.Message)
	}
}

// say prints a diagnostic. File names and ids come from outside too, so it is
// made safe like any other text.
func (a *app) say(format string, args ...any) {
	fmt.Fprintf(a.env.Stderr, "piscope: %s\n", a.safe(fmt.Sprintf(format, args...)))
}

func (a *app) safe(s string) string { return render.Clean(a.Redactor.String(s)) }

// fileOptions says where a command may write. Call it once the input is open,
// so that it knows the files that are never replaced.
func (a *app) fileOptions(force, allowOutside bool) safefile.Options {
	stdin, _ := a.env.Stdin.(*os.File)
	return safefile.Options{
		Force: force, AllowOutside: allowOutside, Inputs: a.Store.Inputs(), Stdin: stdin,
		Cwd: a.env.Cwd, Home: a.env.Home, Temp: os.TempDir(),
	}
}
