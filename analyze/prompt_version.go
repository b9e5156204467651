package analyze

import (
	"slices"
	"strings"

	"piscope/internal/record"
)

// A promptVersion is a prompt as the change that made it from another. Versions
// form a tree as a session branches, and nil is the lack of a prompt.
type promptVersion struct {
	parent   *promptVersion
	change   *record.PromptChange
	restates bool
	number   int // of changes since the root, this one included
}

// after returns the version that e, an entry with a prompt, makes of v.
func (v *promptVersion) after(e *record.Entry) *promptVersion {
	return &promptVersion{v, e.Prompt, e.Kind == record.Compaction, v.depth() + 1}
}

func (v *promptVersion) depth() int {
	if v == nil {
		return 0
	}
	return v.number
}

// route lists the versions to leave and those to enter, each newest first.
func route(from, to *promptVersion) (leave, enter []*promptVersion) {
	for from != to {
		if from.depth() >= to.depth() {
			leave, from = append(leave, from), from.parent
		} else {
			enter, to = append(enter, to), to.parent
		}
	}
	return leave, enter
}

// A promptCursor holds the state of one version, and moves to others by the
// changes between them.
type promptCursor struct {
	promptState
	at   *promptVersion
	undo []func()
}

// moveTo returns how many changes it made or took back.
func (c *promptCursor) moveTo(v *promptVersion) int {
	leave, enter := route(c.at, v)
	for range leave {
		last := len(c.undo) - 1
		c.undo[last]()
		c.undo = c.undo[:last]
	}
	for _, next := range slices.Backward(enter) {
		c.undo = append(c.undo, c.apply(next.change, next.restates))
	}
	c.at = v
	return len(leave) + len(enter)
}

// compare moves to a version by way of another, and returns both without the
// parts that no change between them names.
func (c *promptCursor) compare(from, to *promptVersion) (before, after prompt) {
	c.moveTo(from)
	touched, view := c.touched(route(from, to)), c.prompt
	if !touched.all {
		view = func() prompt { return c.excerpt(touched) }
	}
	before = view()
	c.moveTo(to)
	return before, view()
}

// promptNames is the parts of a prompt that some changes name.
type promptNames struct {
	all             bool
	sections, tools []string
	// firstContent skips the start of a long content that both versions share.
	firstContent int
}

func (c *promptCursor) touched(leave, enter []*promptVersion) (n promptNames) {
	shared := len(c.contents)
	for i, v := range slices.Concat(leave, enter) {
		n.all = n.all || v.restates
		if v.change.Content != "" {
			if n.sections = append(n.sections, instructionsName); i < len(leave) {
				shared--
			}
		}
		for _, section := range v.change.Sections {
			n.sections = append(n.sections, section.Name)
		}
		for _, tool := range v.change.ToolsAdded {
			n.tools = append(n.tools, tool.Name)
		}
		n.tools = append(n.tools, v.change.ToolsRemoved...)
	}
	const mostContents = 32
	if shared > mostContents {
		n.firstContent = shared - 1
	}
	return n
}

func (c *promptCursor) excerpt(n promptNames) prompt {
	p := prompt{recorded: c.recorded, sections: c.sections.pick(n.sections), tools: c.tools.pick(n.tools)}
	if slices.Contains(n.sections, instructionsName) {
		p.content = strings.Join(c.contents[n.firstContent:], contentGap)
	}
	return p
}
