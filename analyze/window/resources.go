package window

import (
	"cmp"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/calls"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/tokenize"
)

// ResourcesResult is what the model had been given at one entry. Sizes are
// chars/4 estimates, and uses count the whole branch, compacted or not.
type ResourcesResult struct {
	File  string  `json:"file"`
	Entry *string `json:"entryId"` // the id of the leaf
	Line  *int    `json:"line"`

	// PromptRecorded is false when the session holds no prompt. Sizes are then nil, and empty
	// lists do not mean that there were none. Only a trace's requests may still tell the tools.
	PromptRecorded bool   `json:"promptRecorded"`
	PromptTokens   *int64 `json:"promptTokens"` // memory files and skills included
	ToolTokens     *int64 `json:"toolTokens"`

	// Tools, Skills and Memory are costliest first.
	Tools  []ToolResource  `json:"tools"`
	Skills []SkillResource `json:"skills"`
	Memory []NamedSize     `json:"memoryFiles"`
	// OnDemand names the MCP servers that are offered but have no tool declared.
	OnDemand []string `json:"mcpOnDemand"`
	// Loaded is nil unless SuPi wrote a load status on the branch.
	Loaded *LoadedResources `json:"loadStatus"`

	// Prompt is nil, and Changes and Schemas empty, unless they were asked for.
	Prompt  *string          `json:"prompt"`
	Changes []ResourceChange `json:"changes"`
	Schemas []ToolSchema     `json:"schemas"`
}

// ToolResource is a declared tool, and how often the model or its scripts called it.
type ToolResource struct {
	ToolSize
	Calls int64 `json:"calls"`
}

// SkillResource is a skill on offer. Its size is that of its entry in the list.
type SkillResource struct {
	NamedSize
	Path string `json:"path"`
	Uses int64  `json:"uses"`
}

// LoadedResources is SuPi's last load status on the branch.
type LoadedResources struct {
	Line     int      `json:"line"`
	Active   []string `json:"activeTools"`
	Inactive []string `json:"inactiveTools"` // registered, but not active
	Commands []string `json:"commands"`
}

// ResourceChange is one entry that changed the prompt or the tools.
type ResourceChange struct {
	Line     int                `json:"line"`
	Entry    *string            `json:"entryId"`
	Time     *int64             `json:"timestamp"`
	Sections branch.NameChanges `json:"sections"`
	Tools    branch.NameChanges `json:"tools"`
	// Tokens is the size of the prompt and tools afterwards, and Delta its change.
	Tokens int64 `json:"tokens"`
	Delta  int64 `json:"tokenChange"`
	// Diff is a masked unified diff, and nil unless it was asked for.
	Diff *string `json:"diff"`
}

// Resources is the second pass over a session: it gathers what a branch was
// given and what it used.
type Resources struct {
	branch    *branch.Branch
	result    ResourcesResult
	workspace string

	statusDepth int
	// requested is the tools of a trace's latest request that declared any.
	requested []record.ToolDecl

	calls map[string]int64
	// offered is each skill that the branch has listed so far, by name.
	offered   map[string]record.SectionPart
	skillUses map[string]int64
}

// NewResources reads the entries of branch.
func NewResources(b *branch.Branch) *Resources {
	return &Resources{branch: b, calls: map[string]int64{}, offered: map[string]record.SectionPart{}, skillUses: map[string]int64{}}
}

// Add takes the next entry of the file.
func (r *Resources) Add(e *work.Step) {
	depth := r.branch.Depth(e.Entry)
	if depth == 0 {
		return
	}
	if r.branch.IsLeaf(e.Entry) {
		r.result.Entry, r.result.Line = analyze.Known(e.ID), analyze.Known(e.Line)
	}
	if e.Prompt != nil {
		for _, skill := range (branch.Prompt{Sections: e.Prompt.Sections}).Parts(record.SkillsSection) {
			r.offered[skill.Name] = skill
		}
	}
	if e.Event != nil && len(e.Event.Tools) > 0 {
		r.requested = e.Event.Tools
	}
	if e.Status != nil && depth > r.statusDepth {
		r.statusDepth, r.result.Loaded = depth, loadedResources(e.Line, e.Status)
	}
	if e.Role == record.User || e.Role == record.Assistant {
		r.addUses(e)
	}
	if e.Nested != nil {
		for _, call := range e.Nested.Calls {
			r.calls[call.Tool]++
		}
	}
}

// End notes the session's file and workspace.
func (r *Resources) End(s *record.Session) { r.result.File, r.workspace = s.File, s.Cwd }

func (r *Resources) addUses(e *work.Step) {
	for i := range e.Blocks {
		if b := &e.Blocks[i]; b.Kind == record.CallBlock {
			r.calls[b.Tool]++
		}
	}
	for name, skill := range r.offered {
		r.skillUses[name] += int64(calls.SkillUses(e, skill))
	}
}

func loadedResources(line int, s *record.LoadStatus) *LoadedResources {
	inactive := slices.DeleteFunc(slices.Clone(s.Registered), func(name string) bool { return slices.Contains(s.Active, name) })
	return &LoadedResources{Line: line, Active: s.Active, Inactive: inactive, Commands: s.Commands}
}

// Result is the state at the leaf, without Prompt and Changes.
func (r *Resources) Result() ResourcesResult {
	res, p := r.result, r.branch.Prompt.Prompt()
	if len(r.requested) > 0 && (!p.Recorded || p.ToolsUnknown) { // the trace began after the system message
		p.Tools = r.requested
	}
	if p.Recorded {
		res.PromptRecorded, res.PromptTokens = true, new(p.SectionEstimate())
	}
	if p.Recorded || len(p.Tools) > 0 {
		res.ToolTokens = new(p.ToolEstimate())
	}
	res.OnDemand = p.OnDemand()
	for _, t := range p.Tools {
		res.Tools = append(res.Tools, ToolResource{ToolSize{estimatedSize(t.Name, t.Units), p.Sends(t.Name), t.IsMCP()}, r.calls[t.Name]})
	}
	for _, s := range p.Parts(record.SkillsSection) {
		res.Skills = append(res.Skills, SkillResource{estimatedSize(s.Name, record.Units(s.Text)), analyze.RelativeTo(r.workspace, s.Path), r.skillUses[s.Name]})
	}
	for _, f := range p.Parts(record.MemorySection) {
		res.Memory = append(res.Memory, estimatedSize(analyze.RelativeTo(r.workspace, f.Path), record.Units(f.Text)))
	}
	slices.SortStableFunc(res.Tools, func(a, b ToolResource) int { return cmp.Compare(b.Tokens, a.Tokens) })
	slices.SortStableFunc(res.Skills, func(a, b SkillResource) int { return cmp.Compare(b.Tokens, a.Tokens) })
	slices.SortStableFunc(res.Memory, func(a, b NamedSize) int { return cmp.Compare(b.Tokens, a.Tokens) })
	return res
}

// Prompt is the system prompt at the leaf as Pi joins it, not yet masked. It is
// nil if the session does not record it.
func (r *Resources) Prompt() *string {
	p := r.branch.Prompt.Prompt()
	if !p.Recorded {
		return nil
	}
	var texts []string
	for _, s := range p.AllSections() {
		if s.Text != "" {
			texts = append(texts, s.Text)
		}
	}
	return new(strings.Join(texts, "\n\n"))
}

// Changes lists each change from the root to the leaf; the first sets the prompt
// up. With diffs, each has a unified diff that mask has been over.
func (r *Resources) Changes(mask *redact.Redactor, diffs bool) []ResourceChange {
	var changes []ResourceChange
	var cursor branch.PromptCursor
	for _, v := range r.branch.Prompt.History() {
		was := cursor.Estimate()
		before, after := cursor.Compare(cursor.At, v)
		if d := branch.DiffPrompts(before, after); !d.Empty() {
			size := cursor.Estimate()
			c := ResourceChange{
				Line: v.Line, Entry: analyze.Known(v.ID), Time: analyze.Known(v.Time), Sections: d.Sections, Tools: d.Tools,
				Tokens: size, Delta: size - was,
			}
			if diffs {
				c.Diff = new(d.Unified(mask, before, after))
			}
			changes = append(changes, c)
		}
	}
	return changes
}

func estimatedSize(name string, units int) NamedSize {
	return NamedSize{name, int64(tokenize.FromUnits(units))}
}

// PromptNotRecorded explains a session that holds no prompt.
const PromptNotRecorded = "The prompt and tools are not recorded in this session; Pi stores them from 0.86 on."

// A ToolSchema is a tool as it was declared to the model.
type ToolSchema struct {
	Name string `json:"name"`
	// Text is its name, description and parameters as indented JSON, masked.
	Text string `json:"text"`
}

// Schemas lists the chosen tools among those declared at the leaf, in their order.
func (r *Resources) Schemas(mask *redact.Redactor, chosen func(tool string) bool) []ToolSchema {
	var schemas []ToolSchema
	for _, t := range r.branch.Prompt.Prompt().Tools {
		if chosen(t.Name) {
			schemas = append(schemas, ToolSchema{t.Name, branch.IndentSchema(mask.String(t.Schema))})
		}
	}
	return schemas
}
