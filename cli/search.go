package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"piscope/analyze"
	"piscope/analyze/search"
	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

type searchCmd struct {
	Text string `arg:"" optional:"" help:"What to find, in any case."`
	targetFlags
	Regex  bool     `help:"TEXT is a regular expression (RE2)."`
	Failed bool     `group:"Scope:" help:"Only calls and requests that failed."`
	Edited string   `placeholder:"PATH" group:"Scope:" help:"Only edits and writes that changed this file, or one in this folder."`
	Role   []string `enum:"user,assistant,call,result,summary,extension" placeholder:"ROLE" group:"Scope:" help:"Only user, assistant, call, result, summary or extension text. Repeatable."`
	selectFlags
	filterFlags
	listFlags
	budgetFlags
}

func (*searchCmd) Help() string {
	return `Searches prompts, replies, thinking, arguments, results, summaries and errors, on every branch. Secrets are masked first, so they cannot be found. With --edited or --failed, TEXT may be left out.

Examples:

	piscope search "double booking"
	piscope search --regex 'time[d ]*out' --failed --since 7d
	piscope search --edited reserve.ts
	piscope search test --role user --workspace .`
}

var roleKinds = map[string][]analyze.ItemKind{
	"user":      {analyze.UserText, analyze.UserCommand, search.SessionName},
	"assistant": {analyze.ReplyText, analyze.Thinking, search.RequestError},
	"call":      {analyze.CallArguments},
	"result":    {analyze.ToolOutput},
	"summary":   {analyze.Summary},
	"extension": {analyze.ExtensionText},
}

// A screen shows the first few matches of the newest sessions, unless it is given a limit.
const screenMatches, screenMatchesPerSession = 15, 3

func (c *searchCmd) run(a *app) error {
	in, err := c.open(a)
	if err != nil {
		return err
	}
	o := query.SearchOptions{Tools: c.selector(), Limit: c.limit(), Keep: c.Budget > 0 || c.format() != render.FormatJSON}
	if o.Query, err = c.query(a); err != nil {
		return err
	}
	in.Scope = c.describe() + " in " + in.Scope
	if format := c.format(); c.Limit == nil && format != render.FormatJSON && format != render.FormatCSV {
		if c.Budget == 0 {
			o.Limit = screenMatches
		}
		if len(in.Sessions) > 1 {
			o.PerSession = screenMatchesPerSession
		}
	}
	result, err := query.Search(a.ctx, in.Input, o)
	if err != nil {
		return err
	}
	err = a.printWithin(c, c.Budget, result.Listed, func(n int) report.Document {
		first := result.First(n)
		return in.document("search", first, func() render.View { return report.Search(first, c.Budget > 0, in.showCommand) })
	})
	return cmp.Or(result.Err, err)
}

// open takes the first word for a target if TEXT is not needed and the word leads to session files or is a session's id.
func (c *searchCmd) open(a *app) (*input, error) {
	needsText := !c.Failed && c.Edited == "" || c.Regex
	if needsText && c.Text == "" {
		return nil, errors.New("search needs the text to find, or --failed or --edited PATH")
	}
	info, err := os.Stat(a.Store.Abs(c.Text))
	isPath := err == nil && (info.IsDir() || strings.Contains(c.Text, ".jsonl"))
	if !needsText && !isPath && a.Store.IsID(a.ctx, c.Text) {
		c.Text, c.Targets = "", slices.Insert(c.Targets, 0, c.Text)
	} else if !needsText && c.Text != "" && (isPath || c.Text == "-") {
		known := len(a.Store.Problems)
		if sel, err := a.Store.Select(a.ctx, store.Request{Targets: []string{c.Text}, Stdin: strings.NewReader("")}); err != nil || len(sel.Sessions) > 0 {
			c.Text, c.Targets = "", slices.Insert(c.Targets, 0, c.Text)
		}
		a.Store.Problems = a.Store.Problems[:known]
	}
	return a.openRecent(c.targetFlags, c.filterFlags, store.Request{})
}

func (c *searchCmd) query(a *app) (q search.Query, err error) {
	q.Failed = c.Failed
	for _, role := range c.Role {
		q.Kinds = append(q.Kinds, roleKinds[role]...)
	}
	if path := c.Edited; path != "" {
		if first, _, _ := strings.Cut(filepath.ToSlash(path), "/"); first == "." || first == ".." || first == "~" {
			path = a.Store.Abs(path)
		}
		q.Edited = search.NewPath(path)
	}
	if c.Regex {
		if q.Text, err = search.Regex(c.Text); err != nil {
			return q, fmt.Errorf("--regex: %w", err)
		}
	} else if c.Text != "" {
		q.Text = search.Literal(c.Text)
	}
	return q, nil
}

func (c *searchCmd) describe() string {
	var parts []string
	add := func(set bool, part string) {
		if set {
			parts = append(parts, part)
		}
	}
	add(c.Regex, "/"+c.Text+"/")
	add(c.Text != "" && !c.Regex, strconv.Quote(c.Text))
	add(c.Edited != "", "edits of "+c.Edited)
	add(c.Failed, "failures")
	add(c.Role != nil, strings.Join(c.Role, " or ")+" text")
	return strings.Join(parts, ", ")
}
