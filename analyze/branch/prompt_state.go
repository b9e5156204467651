package branch

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"piscope/internal/record"
	"piscope/tokenize"
)

// contentGap is what Pi puts between the contents of two system messages.
const contentGap = "\n\n"

// A promptState is a prompt that changes in place, so that a change takes time
// in proportion to its own size and not the prompt's.
type promptState struct {
	recorded     bool
	contents     []string
	ContentUnits int
	sections     namedList[record.Section]
	tools        namedList[record.ToolDecl]
}

// apply makes a change. One that restates the prompt replaces all of it. The
// function returned takes the change back, once all later ones have been.
func (s *promptState) apply(c *record.PromptChange, restates bool) (undo func()) {
	before := *s
	if restates {
		*s = promptState{}
	}
	s.recorded = true
	if c.Content != "" {
		if len(s.contents) > 0 {
			s.ContentUnits += len(contentGap)
		}
		s.contents, s.ContentUnits = append(s.contents, c.Content), s.ContentUnits+record.Units(c.Content)
	}
	var steps []func()
	for _, section := range c.Sections {
		if section.Deleted {
			steps = append(steps, s.sections.remove(section.Name))
		} else {
			steps = append(steps, s.sections.put(section.Name, section, section.Units))
		}
	}
	for _, name := range c.ToolsRemoved {
		steps = append(steps, s.tools.remove(name))
	}
	for _, tool := range c.ToolsAdded {
		steps = append(steps, s.tools.put(tool.Name, tool, tool.Units))
	}
	return func() {
		for _, step := range slices.Backward(steps) {
			step()
		}
		*s = before
	}
}

// Estimate is chars/4 of the prompt and of the tools that are sent, each part
// rounded by itself.
func (s *promptState) Estimate() int64 {
	n := int64(tokenize.FromUnits(s.ContentUnits)) + s.sections.tokens + s.tools.tokens
	for _, name := range s.withheld() {
		n -= s.tools.items[name].tokens
	}
	return n
}

// withheld names the tools that Pi leaves out of its requests, declared or not:
// those that the prompt describes for scripts, while the model can write one.
func (s *promptState) withheld() []string {
	if _, declared := s.tools.items[record.Codemode]; !declared {
		return nil
	}
	return s.sections.items[record.Codemode].item.Scripted
}

// Prompt is a copy that later changes leave alone.
func (s *promptState) Prompt() Prompt {
	return Prompt{
		Recorded: s.recorded, withheld: s.withheld(), content: strings.Join(s.contents, contentGap),
		Sections: s.sections.pick(slices.Collect(maps.Keys(s.sections.items))),
		Tools:    s.tools.pick(slices.Collect(maps.Keys(s.tools.items))),
	}
}

// A namedList keeps items in the order in which their names joined it.
type namedList[T any] struct {
	items  map[string]namedItem[T]
	joined int
	tokens int64 // of all the items
}

type namedItem[T any] struct {
	item   T
	order  int // from 1
	tokens int64
}

// put adds or replaces an item. Like remove, it returns what restores the map.
func (l *namedList[T]) put(name string, item T, units int) (undo func()) {
	if l.items == nil {
		l.items = make(map[string]namedItem[T])
	}
	order := l.items[name].order
	undo = l.remove(name)
	if order == 0 {
		l.joined++
		order = l.joined
	}
	tokens := int64(tokenize.FromUnits(units))
	l.items[name], l.tokens = namedItem[T]{item, order, tokens}, l.tokens+tokens
	return undo
}

func (l *namedList[T]) remove(name string) (undo func()) {
	items := l.items
	old, had := items[name]
	delete(items, name)
	l.tokens -= old.tokens
	return func() {
		delete(items, name)
		if had {
			items[name] = old
		}
	}
}

// pick returns those of the named items that are there, each once and in order.
func (l *namedList[T]) pick(names []string) []T {
	found := make([]namedItem[T], 0, len(names))
	for _, name := range names {
		if item, ok := l.items[name]; ok {
			found = append(found, item)
		}
	}
	slices.SortFunc(found, func(a, b namedItem[T]) int { return cmp.Compare(a.order, b.order) })
	var items []T
	for _, f := range slices.CompactFunc(found, func(a, b namedItem[T]) bool { return a.order == b.order }) {
		items = append(items, f.item)
	}
	return items
}
