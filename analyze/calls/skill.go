package calls

import (
	"bytes"
	"path"
	"strings"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// UsesSkill reports whether a block of e loads a skill: the user invoked it, or
// a call names its file.
func UsesSkill(e *work.Step, block int, skill record.SectionPart) bool {
	b := &e.Blocks[block]
	if b.Kind == record.CallBlock {
		return namesFile(b.Text, e.Session.Cwd, skill.Path)
	}
	return e.Role == record.User && block == 0 && bytes.Contains(b.Text.Raw, []byte("skill name=")) &&
		strings.HasPrefix(b.Text.String(), `<skill name="`+skill.Name+`"`)
}

// namesFile reports whether a path or command holds file as a whole word: in
// full, relative to the workspace, or from the home directory.
func namesFile(subject record.Text, workspace, file string) bool {
	// Few calls get past this test, which needs no decoding.
	if base := file[strings.LastIndexAny(file, `/\`)+1:]; base == "" || !bytes.Contains(subject.Raw, []byte(base)) {
		return false
	}
	text, file, workspace := strings.ReplaceAll(subject.String(), `\`, "/"), record.SlashPath(file), record.SlashPath(workspace)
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
