package calls

import (
	"bytes"
	"path"
	"strings"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// SkillUses counts the times that e loads a skill: the user invoked it, or a call names its file.
func SkillUses(e *work.Step, skill record.SectionPart) (uses int) {
	name := skill.Path[strings.LastIndexAny(skill.Path, `/\`)+1:]
	for i := range e.Blocks {
		// Few blocks get past the tests of Raw, which need no decoding.
		text := &e.Blocks[i].Text
		called := e.Blocks[i].Kind == record.CallBlock && name != "" && bytes.Contains(text.Raw, []byte(name))
		invoked := e.Role == record.User && i == 0 && (e.Subtype == record.SkillPrompt || bytes.Contains(text.Raw, []byte("skill name=")))
		if invoked {
			typed, _ := e.Skill(text.String())
			invoked = typed == skill.Name
		}
		if called && namesFile(text.String(), e.Session.Cwd, skill.Path) || invoked {
			uses++
		}
	}
	for _, call := range analyze.OrZero(e.Nested).Calls {
		if name != "" && strings.Contains(call.Subject, name) && namesFile(call.Subject, e.Session.Cwd, skill.Path) {
			uses++
		}
	}
	return uses
}

// namesFile reports whether a path or command holds file as a whole word: in
// full, relative to the workspace, or from the home directory.
func namesFile(subject, workspace, file string) bool {
	text, file, workspace := strings.ReplaceAll(subject, `\`, "/"), record.SlashPath(file), record.SlashPath(workspace)
	home := "$HOME"
	if record.IsWindowsPath(file) {
		text, file, workspace, home = record.FoldCase(text), record.FoldCase(file), record.FoldCase(workspace), "$home"
	}
	relative := analyze.RelativeTo(workspace, file)
	if path.Join(workspace, text) == file || holdsPath(text, file) || holdsPath(text, relative) || holdsPath(text, "./"+relative) {
		return true
	}
	// A session does not record its home directory, so any ancestor may be it.
	for i := range len(file) {
		if file[i] == '/' && (holdsPath(text, "~"+file[i:]) || holdsPath(text, home+file[i:])) {
			return true
		}
	}
	return false
}

// holdsPath reports whether p is in text, and not as part of a longer path.
func holdsPath(text, p string) bool {
	const breaks = " \t\r\n\"'`;|&<>()=@"
	for from := 0; ; {
		i := strings.Index(text[from:], p)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(p)
		startsWord := start == 0 || strings.IndexByte(breaks, text[start-1]) >= 0
		endsWord := end == len(text) || strings.IndexByte(breaks, text[end]) >= 0
		if startsWord && endsWord {
			return true
		}
		from = start + 1
	}
}
