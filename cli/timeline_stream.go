package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"piscope/analyze/timeline"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/scan"
	"piscope/render"
	"piscope/report"
)

// The formats that only the timeline has.
const (
	formatJSONL  render.Format = "jsonl"
	formatChrome render.Format = "chrome"
)

// streams reports whether the output is written by stream, not as a document.
func (c *timelineCmd) streams() bool {
	format := c.list().format()
	ownFormat := format == formatJSONL || format == formatChrome
	return c.Event == nil && (c.Follow || ownFormat)
}

// stream runs --follow, --format jsonl and --format chrome.
func (c *timelineCmd) stream(a *app) error {
	if c.Follow {
		if err := c.checkFollow(a); err != nil {
			return err
		}
		c.AllBranches = true // which branch will be the active one is not known yet
	}
	filter, err := c.filter(a)
	if err != nil {
		return err
	}
	in, options, err := c.open(a)
	if err != nil {
		return err
	}
	filter, err = c.narrow(in, options, filter)
	if err != nil {
		return err
	}
	switch {
	case c.Follow:
		return c.follow(in, options, filter)
	case c.Format == formatChrome:
		err = c.writeChrome(in, options, filter)
	default:
		err = c.writeLines(in, options, filter)
	}
	if err == nil {
		a.printWarnings()
	}
	return err
}

// each emits the events that the filter, --tail and --limit leave.
func (c *timelineCmd) each(in *input, options timeline.EventOptions, filter timeline.Filter, emit func(*timeline.Event)) error {
	limit, n := c.list().limit(), 0
	if c.Tail == 0 {
		return in.events(options, func(v *timeline.Event) {
			if (limit == 0 || n < limit) && filter.Keeps(v) {
				n++
				emit(v)
			}
		})
	}
	last := timeline.Timeline{Filter: filter, Tail: int(c.Tail), Limit: limit}
	if err := in.events(options, last.Add); err != nil {
		return err
	}
	for _, row := range last.Result().Rows {
		emit(&row.Event)
	}
	return nil
}

func (c *timelineCmd) writeLines(in *input, options timeline.EventOptions, filter timeline.Filter) error {
	a := in.app
	ctx, stop := context.WithCancel(a.ctx) // a reader that has left ends the scan
	defer stop()
	a.ctx = ctx
	out := bufio.NewWriter(a.env.Stdout)
	var failed error
	err := c.each(in, options, filter, func(v *timeline.Event) {
		failed = cmp.Or(failed, a.writeEvent(out, v))
		if failed != nil {
			stop()
		}
	})
	return cmp.Or(outputError(cmp.Or(failed, out.Flush())), err)
}

func (a *app) writeEvent(out *bufio.Writer, v *timeline.Event) error {
	line, err := render.JSONLine(v, a.redactor)
	if err == nil {
		_, err = out.Write(line)
	}
	return err
}

func outputError(err error) error {
	if err != nil {
		return fmt.Errorf("writing the output: %w", err)
	}
	return nil
}

func (c *timelineCmd) writeChrome(in *input, options timeline.EventOptions, filter timeline.Filter) error {
	a, s := in.app, in.Sessions[0]
	trace := report.ChromeTrace{Title: "Pi " + cmp.Or(s.ShortID, s.Format.String()), Summaries: c.Detail || !s.Trace}
	if err := c.each(in, options, filter, trace.Add); err != nil {
		return err
	}
	if trace.Untimed > 0 {
		a.say("left out %s with no recorded time", render.Plural(int64(trace.Untimed), "event"))
	}
	return outputError(trace.Write(a.env.Stdout, a.redactor))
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
func (c *timelineCmd) follow(in *input, options timeline.EventOptions, filter timeline.Filter) error {
	const defaultTail = 10
	a, s := in.app, in.Sessions[0]
	o := a.options(c)
	table := o.Format == render.FormatTable
	fresh := timeline.Timeline{Filter: filter, Fold: table && !c.NoCompact}
	pending := fresh
	pending.Tail = cmp.Or(int(c.Tail), defaultTail)
	out := bufio.NewWriter(a.env.Stdout)
	announce := a.env.StderrIsTerminal
	a.printWarnings()
	return scan.Follow(a.ctx, s, scan.FollowOptions{
		Problem: a.warnNow,
		CaughtUp: func() error {
			if announce {
				announce = false
				a.say("following %s; Ctrl-C ends", s.File)
			}
			for _, row := range pending.Result().Rows {
				if table {
					_, _ = out.WriteString(report.EventLine(&row, o)) // Flush reports a failure
				} else if err := a.writeEvent(out, &row.Event); err != nil {
					return outputError(err)
				}
			}
			pending = fresh
			return outputError(out.Flush())
		},
	}, work.NewReader(timeline.NewEventSource(options, pending.Add)))
}

// warnNow is warn for a command that has no end to print its warnings at.
func (a *app) warnNow(p record.Problem) {
	a.warn(p)
	if p.Line > 0 {
		a.say("warning: %s:%d: %s", p.File, p.Line, p.Message)
	} else {
		a.say("warning: %s: %s", p.File, p.Message)
	}
}
