package branch

import (
	"cmp"
	"slices"
	"strings"

	"piscope/internal/record"
)

// A PromptVersion is a prompt as the change that made it from another. Versions
// form a tree as a session branches, and nil is the lack of a prompt.
type PromptVersion struct {
	Parent   *PromptVersion
	change   *record.PromptChange
	restates bool
	number   int // of changes since the root, this one included
	// snapshot marks a prompt as a trace saw it, which stands in for system messages.
	snapshot bool
	// ID, Line and Time are those of the entry that made the change.
	ID   string
	Line int
	Time int64
}

// Prompts follows the prompt in force along each branch of a file. Its zero value
// is ready.
type Prompts struct{ byEntry record.Trail[*PromptVersion] }

// Follow takes the next entry that is no repeat, and returns the prompt in force
// once it is applied. A compaction restates the whole prompt if it has one, and
// otherwise leaves it as it was.
func (p *Prompts) Follow(e *record.Entry) *PromptVersion {
	v := p.byEntry.At(e.Parent)
	onlySnapshots := v == nil || v.snapshot
	if e.Prompt != nil || e.Snapshot != nil && onlySnapshots {
		v = &PromptVersion{
			Parent: v, change: cmp.Or(e.Prompt, e.Snapshot), restates: e.Kind == record.Compaction || onlySnapshots,
			number: v.depth() + 1, snapshot: e.Prompt == nil, ID: e.ID, Line: e.Line, Time: e.Time,
		}
	}
	p.byEntry.Set(e, v)
	return v
}

// Reset forgets the file.
func (p *Prompts) Reset() { p.byEntry.Reset() }

// Prompt is the whole prompt of this version.
func (v *PromptVersion) Prompt() Prompt {
	var c PromptCursor
	c.MoveTo(v)
	p := c.Prompt()
	p.ToolsUnknown = v != nil && v.snapshot && len(p.Tools) == 0
	return p
}

// History lists the system messages and compactions that led to v, oldest first.
func (v *PromptVersion) History() (versions []*PromptVersion) {
	for ; v != nil && !v.snapshot; v = v.Parent {
		versions = append(versions, v)
	}
	slices.Reverse(versions)
	return versions
}

// Recorded is v if system messages made it, and nil for a trace's snapshot, which
// may lack the tools.
func (v *PromptVersion) Recorded() *PromptVersion {
	if v == nil || v.snapshot {
		return nil
	}
	return v
}

func (v *PromptVersion) depth() int {
	if v == nil {
		return 0
	}
	return v.number
}

// route lists the versions to leave and those to enter, each newest first.
func route(from, to *PromptVersion) (leave, enter []*PromptVersion) {
	for from != to {
		if from.depth() >= to.depth() {
			leave, from = append(leave, from), from.Parent
		} else {
			enter, to = append(enter, to), to.Parent
		}
	}
	return leave, enter
}

// A PromptCursor holds the state of one version, and moves to others by the
// changes between them.
type PromptCursor struct {
	promptState
	At   *PromptVersion
	undo []func()
}

// MoveTo returns how many changes it made or took back.
func (c *PromptCursor) MoveTo(v *PromptVersion) int {
	leave, enter := route(c.At, v)
	for range leave {
		last := len(c.undo) - 1
		c.undo[last]()
		c.undo = c.undo[:last]
	}
	for _, next := range slices.Backward(enter) {
		c.undo = append(c.undo, c.apply(next.change, next.restates))
	}
	c.At = v
	return len(leave) + len(enter)
}

// Compare moves to a version by way of another, and returns both without the
// parts that no change between them names.
func (c *PromptCursor) Compare(from, to *PromptVersion) (before, after Prompt) {
	c.MoveTo(from)
	touched, view := c.touched(route(from, to)), c.Prompt
	if !touched.all {
		view = func() Prompt { return c.excerpt(touched) }
	}
	before = view()
	c.MoveTo(to)
	return before, view()
}

// promptNames is the parts of a prompt that some changes name.
type promptNames struct {
	all             bool
	sections, tools []string
	// firstContent skips the start of a long content that both versions share.
	firstContent int
}

func (c *PromptCursor) touched(leave, enter []*PromptVersion) (n promptNames) {
	shared := len(c.contents)
	for i, v := range slices.Concat(leave, enter) {
		n.all = n.all || v.restates
		if v.change.Content != "" {
			n.sections = append(n.sections, instructionsName)
			if i < len(leave) {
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

func (c *PromptCursor) excerpt(n promptNames) Prompt {
	p := Prompt{Recorded: c.recorded, Sections: c.sections.pick(n.sections), Tools: c.tools.pick(n.tools)}
	if slices.Contains(n.sections, instructionsName) {
		p.content = strings.Join(c.contents[n.firstContent:], contentGap)
	}
	return p
}
