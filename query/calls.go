package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/internal/record"
)

// ToolsOptions choose tools, and what to say of them.
type ToolsOptions struct {
	Only          record.Selector
	Errors        bool // group failures by their masked message
	Recent, Limit int  // how many timed calls of each tool give its durations, and how many rows
	Failures      int  // how many groups to list, if fewer than Limit
}

// Tools counts the calls of each tool. known is false if no file tells of calls.
func Tools(ctx context.Context, in *Input, o ToolsOptions) (r calls.ToolsResult, known bool, err error) {
	if err := in.selectTools(ctx, o.Only); err != nil {
		return r, false, err
	}
	tools := calls.NewTools(in.Redactor, o.Errors)
	tools.Only = in.Only
	if err := in.scan(ctx, tools); err != nil {
		return r, false, err
	}
	r = tools.Result(o.Recent, o.Limit)
	r.Failures = analyze.First(r.Failures, o.Failures)
	return r, tools.Known(), in.maskFailures(ctx, quoted{}, r.Failures)
}

// MCP counts the calls to each server, and with list lists them. known is as for Tools.
func MCP(ctx context.Context, in *Input, only record.Selector, list bool, limit int) (r calls.MCPResult, known bool, err error) {
	if err = in.selection(ctx, only); err == nil && in.Only != nil {
		other := func(tool string) bool { return !calls.ConcernsMCP(tool) && in.Only.Names.Resolve(tool).Server == "" }
		err = in.refuseUnmatched(ctx, in.Only, "MCP tool", slices.DeleteFunc(in.Only.KnownTools(), other))
	}
	if err != nil {
		return r, false, err
	}
	mcp := calls.NewMCP(in.Redactor, list)
	mcp.Only = in.Only
	if err = in.scan(ctx, mcp); err == nil && list {
		err = in.LearnWorkspaces(ctx)
	}
	return mcp.Result(limit), mcp.Known(), err
}

// tidy puts a selector in the form that is stored and shown.
// It refuses an empty name, as an unset shell variable leaves.
func tidy(s record.Selector) (record.Selector, error) {
	for _, values := range []*[]string{&s.Tools, &s.Servers} {
		names := []string{}
		for _, value := range *values {
			names = append(names, strings.TrimSpace(value))
		}
		slices.Sort(names)
		if *values != nil && (len(names) == 0 || names[0] == "") {
			return record.Selector{}, errors.New("--tool and --server need a name, and one is empty")
		}
		*values = slices.Compact(names)
	}
	return s, nil
}

// selection reads the input once to learn its tools and servers, and sets Only. An empty selector leaves that nil.
func (in *Input) selection(ctx context.Context, selector record.Selector) error {
	selector, err := tidy(selector)
	if err != nil || selector.Empty() {
		return err
	}
	in.Only = calls.NewSelection(selector)
	in.Scope += selectorScope(selector)
	return in.rescan(ctx, in.Only)
}

// selectTools is selection for a question that needs each name to match.
func (in *Input) selectTools(ctx context.Context, selector record.Selector) error {
	if err := in.selection(ctx, selector); in.Only == nil || err != nil {
		return err
	}
	return in.refuseUnmatched(ctx, in.Only, "tool", in.Only.KnownTools())
}

func (in *Input) refuseUnmatched(ctx context.Context, s *calls.Selection, noun string, tools []string) error {
	if err := in.unmatched(s, noun, tools, s.Names.Known()); err != nil {
		return cmp.Or(in.scan(ctx), err) // the pass is for its warnings
	}
	return nil
}

// unmatched is nil if every name of the selection matches. A damaged file may be why one does not.
func (in *Input) unmatched(s *calls.Selection, noun string, tools, servers []string) error {
	if name := s.UnmatchedServer(servers); name != "" {
		return ExplainedError{unknownServer("--server", name, in.previews(servers))}
	}
	if pattern := s.UnmatchedTool(tools); pattern != "" {
		return ExplainedError{notFound("%s", in.withUndeclared(unknownTool(noun, pattern, in.previews(tools)).Error(), s.Undeclared()))}
	}
	return nil
}

// withUndeclared adds to a message the servers whose missing declarations may be its cause.
func (in *Input) withUndeclared(message string, servers []string) string {
	if len(servers) == 0 {
		return message
	}
	return message + ". " + strings.TrimSuffix(calls.HowToDeclare(in.previews(servers)), ".")
}

// previews keeps a name from flooding a message.
func (in *Input) previews(names []string) (cut []string) {
	const longest = 128
	for _, name := range names {
		cut = append(cut, in.Redactor.Preview(name, longest))
	}
	return cut
}

func selectorScope(s record.Selector) (scope string) {
	if len(s.Tools) > 0 {
		scope += " · tool " + strings.Join(s.Tools, ", ")
	}
	if len(s.Servers) > 0 {
		scope += " · server " + strings.Join(s.Servers, ", ")
	}
	return scope
}

// SelectorFlags spells a selector for a command line.
func SelectorFlags(s record.Selector) (words []string) {
	for _, pattern := range s.Tools {
		words = append(words, "--tool", pattern)
	}
	for _, name := range s.Servers {
		words = append(words, "--server", name)
	}
	return words
}

func unknownServer(flag, name string, known []string) error {
	if len(known) == 0 {
		return notFound("%s: no server %q; these sessions name no MCP server", flag, name)
	}
	return notFound("%s: no server %q; known servers: %s", flag, name, firstNames(known))
}

func unknownTool(noun, pattern string, known []string) error {
	if len(known) == 0 {
		return notFound("--tool: no %s matches %q; none is recorded", noun, pattern)
	}
	return notFound("--tool: no %s matches %q; there are: %s", noun, pattern, firstNames(known))
}

func firstNames(names []string) string {
	const most = 30
	if more := len(names) - most; more > 0 {
		return fmt.Sprintf("%s, and %d more", strings.Join(names[:most], ", "), more)
	}
	return strings.Join(names, ", ")
}
