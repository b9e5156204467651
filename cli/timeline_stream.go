package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"piscope/analyze/timeline"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

// The formats that only the timeline has.
const (
	formatJSONL  render.Format = "jsonl"
	formatChrome render.Format = "chrome"
)

func (a *app) writeEvent(out *bufio.Writer, v *timeline.Event) error {
	line, err := render.JSONLine(v, a.Redactor)
	if err == nil {
		_, err = out.Write(line)
	}
	return err
}

func (c *timelineCmd) writeChrome(in *input, o query.TimelineOptions) error {
	a, s := in.app, in.Sessions[0]
	trace := report.ChromeTrace{Title: "Pi " + cmp.Or(s.ShortID, s.Format.String()), Summaries: c.Detail || !s.Trace}
	if err := query.EachEvent(a.ctx, in.Input, o, trace.Add); err != nil {
		return err
	}
	if trace.Untimed > 0 {
		a.say("left out %s with no recorded time", render.Plural(int64(trace.Untimed), "event"))
	}
	return outputError(trace.Write(a.env.Stdout, a.Redactor))
}

// checkFollow comes before the input is opened, which would wait for a pipe to end.
func (c *timelineCmd) checkFollow(a *app) error {
	if f := c.list().format(); f != render.FormatTable && f != render.FormatJSON && f != formatJSONL {
		return fmt.Errorf("--follow prints a table or jsonl, not %s", f)
	}
	if c.list().limit() > 0 {
		return errors.New("--follow takes no --limit; --tail N says how many events to start with")
	}
	for _, target := range c.Targets {
		path := target
		if !filepath.IsAbs(path) {
			path = filepath.Join(a.env.Cwd, path)
		}
		info, err := os.Stat(path)
		pipe := err == nil && !info.IsDir() && !info.Mode().IsRegular()
		if target == "-" || pipe {
			return errors.New("--follow needs a file, not standard input or a pipe")
		}
	}
	return nil
}

// follow prints the last rows that are there, then those that each poll finds.
func (c *timelineCmd) follow(in *input, o query.TimelineOptions) error {
	const defaultTail = 10
	a, style := in.app, in.app.options(c)
	table := style.Format == render.FormatTable
	o.Fold, o.Tail = o.Fold && table, cmp.Or(int(c.Tail), defaultTail)
	out := bufio.NewWriter(a.env.Stdout)
	announce := a.env.StderrIsTerminal
	a.printWarnings()
	return query.Follow(a.ctx, in.Input, o, a.printWarning, func(rows []timeline.Row) error {
		if announce {
			announce = false
			a.say("following %s; Ctrl-C ends", in.Sessions[0].File)
		}
		for _, row := range rows {
			if table {
				_, _ = out.WriteString(report.EventLine(&row, style)) // Flush reports a failure
			} else if err := a.writeEvent(out, &row.Event); err != nil {
				return outputError(err)
			}
		}
		return outputError(out.Flush())
	})
}
