package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"piscope/analyze/timeline"
	"piscope/internal/record"
	"piscope/internal/store"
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
	if c.streams() {
		return c.stream(a)
	}
	filter, err := c.filter(a)
	if err != nil {
		return err
	}
	in, options, err := c.open(a)
	if err != nil {
		return err
	}
	if c.Event != nil {
		return printPayload(in, options, int(*c.Event))
	}
	filter, err = c.narrow(in, options, filter)
	if err != nil {
		return err
	}
	turns := &timeline.Timeline{Filter: filter, Fold: !c.NoCompact, Tail: c.tail(), Limit: c.list().limit()}
	if err := in.events(options, turns.Add); err != nil {
		return err
	}
	result := turns.Result()
	result.File, result.Format = in.Sessions[0].File, in.Sessions[0].Format.String()
	return in.print(c, "timeline", result, func() render.View { return report.Timeline(result) })
}

// filter is what the flags select, but for --last, which narrow adds.
func (c *timelineCmd) filter(a *app) (timeline.Filter, error) {
	categories := []string{record.SessionEvents, record.AgentEvents, record.PromptEvents, record.ToolEvents, record.ProviderEvents}
	for _, name := range c.Category {
		if !slices.Contains(categories, name) {
			return timeline.Filter{}, fmt.Errorf("--category: unknown category %q; use one of %s", name, strings.Join(categories, ", "))
		}
	}
	dates, err := filterFlags{dateFlags: c.dateFlags}.filter(a.env.Now().In(a.zone))
	return timeline.Filter{
		Categories: c.Category, Types: c.Type, Search: c.Search, Redactor: a.redactor, Pane: c.Pane, Since: dates.Since, Until: dates.Until,
	}, err
}

// open selects one file and, if it is a session, finds its active branch.
func (c *timelineCmd) open(a *app) (*input, timeline.EventOptions, error) {
	options := timeline.EventOptions{Detail: c.Detail, Redactor: a.redactor}
	in, err := a.open(c.targetFlags, filterFlags{}, store.OnlyOne)
	if err != nil {
		return nil, options, err
	}
	if len(in.Sessions) == 0 {
		return nil, options, in.noSessions()
	}
	in.scope = strings.Join(append([]string{in.scope}, filterFlags{dateFlags: c.dateFlags}.describe()...), " · ")
	if c.AllBranches || in.Sessions[0].Trace {
		return in, options, nil
	}
	options.Branch, err = in.activeBranch()
	return in, options, err
}

// narrow adds --last to a filter, which takes a pass to find the last event.
func (c *timelineCmd) narrow(in *input, options timeline.EventOptions, f timeline.Filter) (timeline.Filter, error) {
	if c.Last == 0 {
		return f, nil
	}
	var last int64
	err := in.rescan(timeline.NewEventSource(options, func(v *timeline.Event) {
		if v.Time != nil {
			last = *v.Time
		}
	}))
	f.Since = max(f.Since, last-time.Duration(c.Last).Milliseconds(), 1)
	return f, err
}

// events makes the pass that emits the input's events and keeps its warnings.
func (in *input) events(options timeline.EventOptions, emit func(*timeline.Event)) error {
	return in.scan(timeline.NewEventSource(options, emit))
}

// printPayload prints the payload of the event with a number, whatever the filters.
func printPayload(in *input, options timeline.EventOptions, number int) error {
	var payload []byte
	total := 0
	err := in.events(options, func(v *timeline.Event) {
		total = v.Number
		if total == number {
			payload = v.MaskedPayload(options.Redactor)
		}
	})
	if err != nil {
		return err
	}
	if payload == nil {
		return &store.NotFoundError{Message: fmt.Sprintf("%s: no event %d; it has %s, numbered from 1",
			in.Sessions[0].File, number, render.Plural(int64(total), "event"))}
	}
	if _, err := fmt.Fprintln(in.app.env.Stdout, escapeUnprintable(record.Indent(string(payload)))); err != nil {
		return fmt.Errorf("writing the output: %w", err)
	}
	in.app.printWarnings()
	return nil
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
