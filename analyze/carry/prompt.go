package carry

import (
	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// A carriedPrompt is one state of the prompt, cut into pieces.
type carriedPrompt struct {
	pieces  []*piece
	parts   []promptPart // one for each piece
	servers []string     // that its sections list
}

// A promptPart identifies a piece across changes to the prompt.
type promptPart struct {
	analyze.Origin
	units int
}

// promptParts lists tools before sections, as providers place them, so that a
// partial cache read covers the right ones.
func promptParts(p branch.Prompt, workspace string) []promptPart {
	var parts []promptPart
	for _, tool := range p.Tools {
		if !p.Sends(tool.Name) {
			continue
		}
		kind := analyze.ToolSchema
		if tool.IsMCP() {
			kind = analyze.MCPSchema
		}
		parts = append(parts, promptPart{analyze.Origin{Kind: kind, Name: tool.Name}, tool.Units})
	}
	for _, section := range p.AllSections() {
		rest := section.Units - section.ServerUnits
		if section.ServerUnits > 0 {
			parts = append(parts, promptPart{analyze.Origin{Kind: analyze.PromptText, Name: record.CodemodeServers}, section.ServerUnits})
			if rest == 0 {
				continue
			}
		}
		for _, part := range section.Parts {
			o, units := analyze.Origin{Kind: analyze.MemoryFile, Name: analyze.RelativeTo(workspace, part.Path)}, record.Units(part.Text)
			if section.Name == record.SkillsSection {
				o = analyze.Origin{Kind: analyze.Skill, Name: part.Name}
			}
			parts, rest = append(parts, promptPart{o, units}), rest-units
		}
		parts = append(parts, promptPart{analyze.Origin{Kind: analyze.PromptText, Name: section.Name}, max(rest, 0)})
	}
	return parts
}

// cutPrompt makes the pieces of the version that e has just made.
// Parts that stay as they were keep their pieces, and so their measured sizes.
func (a *Attribution) cutPrompt(e *work.Step) {
	v := e.InForce
	before := a.prompts[v.Parent.Recorded()]
	kept := make(map[promptPart]*piece, len(before.parts))
	for i, part := range before.parts {
		kept[part] = before.pieces[i]
	}
	next := new(carriedPrompt)
	moves := e.Cursor.MoveTo(v)
	prompt := e.Cursor.Prompt()
	next.parts = promptParts(prompt, e.Session.Cwd)
	for _, section := range prompt.Sections {
		next.servers = append(next.servers, section.Servers...)
	}
	const partWork, unitsPerWork = 64, 64 // as against placing one entry
	a.path.work += partWork*int64(moves+len(next.parts)) + int64(e.Cursor.ContentUnits/unitsPerWork)
	for _, part := range next.parts {
		p := kept[part]
		if p == nil {
			p = a.newPiece(source{Origin: part.Origin}, e.Line, float64(part.units)/4)
		}
		delete(kept, part)
		next.pieces = append(next.pieces, p)
	}
	a.prompts[v] = next
}

func (a *Attribution) placePrompt(next *carriedPrompt) {
	if next == a.placed {
		return
	}
	a.placed = next
	a.path.work += int64(len(next.pieces))
	a.context.prompt.truncate(0, a.context.scale)
	for _, p := range next.pieces {
		a.context.prompt.push(p)
	}
}
