package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"piscope/analyze/calls"
	"piscope/internal/record"
	"piscope/internal/store"
)

// selectFlags choose tools.
type selectFlags struct {
	Tool   []string `placeholder:"PATTERN" group:"Scope:" help:"Only these tools; * matches any text. It repeats."`
	Server []string `placeholder:"NAME" group:"Scope:" help:"Only this MCP server's tools, besides any --tool; - and _ are the same. It repeats."`
}

func (f selectFlags) selector() (record.Selector, error) {
	tools, toolsOK := selectorNames(f.Tool)
	servers, serversOK := selectorNames(f.Server)
	if !toolsOK || !serversOK {
		return record.Selector{}, errors.New("--tool and --server need a name, and one is empty")
	}
	return record.Selector{Tools: tools, Servers: servers}, nil
}

// selectorNames sorts a flag's values. It refuses an empty one, as an unset shell variable leaves.
func selectorNames(values []string) (names []string, ok bool) {
	names = []string{}
	for _, value := range values {
		names = append(names, strings.TrimSpace(value))
	}
	slices.Sort(names)
	return slices.Compact(names), values == nil || len(names) > 0 && names[0] != ""
}

// selection reads the input once to learn its tools and servers. It is nil without the flags.
func (in *input) selection(f selectFlags) (*calls.Selection, error) {
	selector, err := f.selector()
	if err != nil || selector.Empty() {
		return nil, err
	}
	s := calls.NewSelection(selector)
	in.scope += selectorScope(selector)
	return s, in.rescan(s)
}

// selectTools is selection for a command that needs each name to match.
func (in *input) selectTools(f selectFlags) (*calls.Selection, error) {
	s, err := in.selection(f)
	if s == nil || err != nil {
		return nil, err
	}
	return s, in.refuseUnmatched(s, "tool", s.KnownTools())
}

func (in *input) refuseUnmatched(s *calls.Selection, noun string, tools []string) error {
	message := in.app.unmatched(s, noun, tools, s.Names.Known())
	if message == "" {
		return nil
	}
	if err := in.scan(); err != nil {
		return err
	}
	in.app.printWarnings() // a damaged file may be why
	return &store.NotFoundError{Message: message}
}

// unmatched is empty if every name of the selection matches.
func (a *app) unmatched(s *calls.Selection, noun string, tools, servers []string) string {
	if name := s.UnmatchedServer(servers); name != "" {
		return unknownServer("--server", name, a.previews(servers))
	}
	if pattern := s.UnmatchedTool(tools); pattern != "" {
		return unknownTool(noun, pattern, a.previews(tools))
	}
	return ""
}

// previews keeps a name from flooding a message.
func (a *app) previews(names []string) (cut []string) {
	const longest = 128
	for _, name := range names {
		cut = append(cut, a.redactor.Preview(name, longest))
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

func selectorFlags(s record.Selector) (words []string) {
	for _, pattern := range s.Tools {
		words = append(words, "--tool", pattern)
	}
	for _, name := range s.Servers {
		words = append(words, "--server", name)
	}
	return words
}

func unknownServer(flag, name string, known []string) string {
	if len(known) == 0 {
		return fmt.Sprintf("%s: no server %q; these sessions name no MCP server", flag, name)
	}
	return fmt.Sprintf("%s: no server %q; known servers: %s", flag, name, firstNames(known))
}

func unknownTool(noun, pattern string, known []string) string {
	if len(known) == 0 {
		return fmt.Sprintf("--tool: no %s matches %q; none is recorded", noun, pattern)
	}
	return fmt.Sprintf("--tool: no %s matches %q; there are: %s", noun, pattern, firstNames(known))
}

func firstNames(names []string) string {
	const most = 30
	if more := len(names) - most; more > 0 {
		return fmt.Sprintf("%s, and %d more", strings.Join(names[:most], ", "), more)
	}
	return strings.Join(names, ", ")
}
