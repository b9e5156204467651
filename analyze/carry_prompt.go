package analyze

import "piscope/internal/record"

// A carriedPrompt is one state of the prompt, cut into pieces.
type carriedPrompt struct {
	version *promptVersion
	pieces  []*piece
	parts   []promptPart // one for each piece
}

// A promptPart identifies a piece across changes to the prompt.
type promptPart struct {
	origin
	units int
}

// promptParts lists tools before sections, as providers place them, so that a
// partial cache read covers the right ones.
func promptParts(p prompt, workspace string) []promptPart {
	var parts []promptPart
	for _, tool := range p.tools {
		kind := ToolSchema
		if record.IsMCP(tool.Name) {
			kind = MCPSchema
		}
		parts = append(parts, promptPart{origin{kind, tool.Name}, tool.Units})
	}
	for _, section := range p.allSections() {
		rest := section.Units
		for _, part := range section.Parts {
			o, units := origin{MemoryFile, relativeTo(workspace, part.Path)}, record.Units(part.Text)
			if section.Name == record.SkillsSection {
				o = origin{Skill, part.Name}
			}
			parts, rest = append(parts, promptPart{o, units}), rest-units
		}
		parts = append(parts, promptPart{origin{PromptText, section.Name}, max(rest, 0)})
	}
	return parts
}

// changePrompt returns the index of the prompt that e makes of an earlier one.
// Parts that stay as they were keep their pieces, and so their measured sizes.
func (a *Attribution) changePrompt(from int32, e *record.Entry) int32 {
	before := &a.prompts[from]
	kept := make(map[promptPart]*piece, len(before.parts))
	for i, part := range before.parts {
		kept[part] = before.pieces[i]
	}
	next := carriedPrompt{version: before.version.after(e)}
	moves := a.cursor.moveTo(next.version)
	next.parts = promptParts(a.cursor.prompt(), e.Session.Cwd)
	const partWork, unitsPerWork = 64, 64 // as against placing one entry
	a.path.work += partWork*int64(moves+len(next.parts)) + int64(a.cursor.contentUnits/unitsPerWork)
	for _, part := range next.parts {
		p := kept[part]
		if p == nil {
			p = a.newPiece(source{origin: part.origin}, e.Line, float64(part.units)/4)
		}
		delete(kept, part)
		next.pieces = append(next.pieces, p)
	}
	a.prompts = append(a.prompts, next)
	return int32(len(a.prompts) - 1)
}

func (a *Attribution) placePrompt(index int32) {
	if index == a.placed {
		return
	}
	a.placed = index
	a.path.work += int64(len(a.prompts[index].pieces))
	a.carrier.prompt.truncate(0, a.carrier.scale)
	for _, p := range a.prompts[index].pieces {
		a.carrier.prompt.push(p)
	}
}
