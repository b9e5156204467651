package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"piscope/analyze/timeline"
	"piscope/internal/record"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

type timelineCmd struct {
	targetFlags
	dateFlags
	Last        ageFlag `placeholder:"AGE" group:"Scope:" help:"Only this long before the last event, such as 30s or 5m."`
	AllBranches bool    `group:"Scope:" help:"Include a session's abandoned branches."`

	Category  []string `placeholder:"NAME" group:"Scope:" help:"Only session, agent, prompt, tool or provider events. Repeatable."`
	Type      []string `placeholder:"NAME" group:"Scope:" help:"Only events of this type, such as tool_call. Repeatable."`
	Search    string   `placeholder:"TEXT" group:"Scope:" help:"Only events with TEXT in their type, summary or payload."`
	Pane      string   `placeholder:"ID" group:"Scope:" help:"Only events from this pane of Herdr, a terminal multiplexer."`
	Tail      count    `placeholder:"N" group:"Output:" help:"Show the last N rows."`
	NoCompact bool     `help:"List every delta instead of folding runs of them."`
	Detail    bool     `help:"Add a masked preview of conversation text."`
	Event     *count   `placeholder:"N" xor:"event" help:"Print the whole payload of event N as JSON, masked."`
	Follow    bool     `short:"f" xor:"event" help:"Keep printing events as Pi writes them, until interrupted."`

	Format render.Format `enum:"table,json,csv,markdown,jsonl,chrome" default:"table" placeholder:"FORMAT" group:"Output:" help:"table (the default), json, csv, markdown, jsonl or chrome."`
	JSON   bool          `name:"json" group:"Output:" help:"Short for --format json."`
	Limit  *count        `placeholder:"N" group:"Output:" help:"Show N rows, or all with 0 (default: a screenful in a table, otherwise all)."`
}

func (*timelineCmd) Help() string {
	return `The target is a session or a saved trace. With none, this is the newest session of the current workspace.

Examples:

	piscope timeline
	piscope timeline --category tool --tail 20 --detail
	piscope timeline trace.json --search timeout --last 5m
	piscope timeline trace.json --event 42`
}

func (c *timelineCmd) list() listFlags {
	return listFlags{outputFlags{Format: c.Format, JSON: c.JSON}, c.Limit}
}

func (c *timelineCmd) options() render.Options { return c.list().options() }

// tail is how many last rows to keep. A screen gets a screenful by default, so
// that its memory does not grow with the file.
func (c *timelineCmd) tail() int {
	const screenful = 60
	f := c.list().format()
	forReading := f == render.FormatTable || f == render.FormatMarkdown
	if forReading && c.Tail == 0 && c.Limit == nil {
		return screenful
	}
	return int(c.Tail)
}

func (c *timelineCmd) run(a *app) error {
	if c.Follow {
		if err := c.checkFollow(a); err != nil {
			return err
		}
	}
	o, err := c.query(a)
	if err != nil {
		return err
	}
	in, err := a.openOne(c.targetFlags, 0)
	if err != nil {
		return err
	}
	in.Scope += filterFlags{dateFlags: c.dateFlags}.describe() +
		described("category", strings.Join(c.Category, ", "), "type", strings.Join(c.Type, ", "), "search", c.Search, "pane", c.Pane)
	switch format := c.list().format(); {
	case c.Event != nil:
		payload, err := query.Payload(a.ctx, in.Input, o, int(*c.Event))
		if err != nil {
			return err
		}
		_, err = fmt.Fprintln(a.env.Stdout, escapeUnprintable(record.Indent(string(payload))))
		return a.finish(formatJSONL, err)
	case c.Follow:
		return c.follow(in, o)
	case format == formatChrome:
		err = c.writeChrome(in, o)
	case format == formatJSONL:
		out := bufio.NewWriter(a.env.Stdout)
		err = stream(a.ctx, func(v *timeline.Event) error { return a.writeEvent(out, v) }, out.Flush,
			func(ctx context.Context, emit func(*timeline.Event)) error {
				return query.EachEvent(ctx, in.Input, o, emit)
			})
	default:
		result, err := query.Timeline(a.ctx, in.Input, o)
		if err != nil {
			return err
		}
		return in.print(c, "timeline", result, func() render.View { return report.Timeline(result) })
	}
	if err == nil {
		a.printWarnings()
	}
	return err
}

func (c *timelineCmd) query(a *app) (o query.TimelineOptions, err error) {
	categories := []string{record.SessionEvents, record.AgentEvents, record.PromptEvents, record.ToolEvents, record.ProviderEvents}
	for _, name := range c.Category {
		if !slices.Contains(categories, name) {
			return o, fmt.Errorf("--category: unknown category %q; use one of %s", name, strings.Join(categories, ", "))
		}
	}
	dates, err := filterFlags{dateFlags: c.dateFlags}.filter(a.now())
	return query.TimelineOptions{
		Filter: timeline.Filter{Categories: c.Category, Types: c.Type, Search: c.Search, Pane: c.Pane, Since: dates.Since, Until: dates.Until},
		Last:   time.Duration(c.Last), AllBranches: c.AllBranches, Detail: c.Detail, Fold: !c.NoCompact, Tail: c.tail(), Limit: c.list().limit(),
	}, err
}

// escapeUnprintable escapes what JSON allows in a string but a terminal would obey.
func escapeUnprintable(document string) string {
	var out strings.Builder
	for _, r := range document {
		if r >= 0x7f && r <= 0xffff && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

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
		info, err := os.Stat(a.Store.Abs(target))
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
		style.Redactor = a.Redactor // it has learned since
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
