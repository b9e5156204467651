package report

import (
	"cmp"
	"slices"
	"strings"

	"piscope/internal/record"
	"piscope/render"
)

// folderLabels names workspaces by as little of the end of their paths as tells them apart.
type folderLabels struct {
	labels map[string]string // by workspace
	briefs map[string]string // by label: the same with its parent folders cut short
}

func newFolderLabels(dirs []string) folderLabels {
	f := folderLabels{make(map[string]string), make(map[string]string)}
	folders := make(map[string]map[string]bool) // those that have each ending
	for _, dir := range dirs {
		for _, end := range pathEndings(dir) {
			if folders[end] == nil {
				folders[end] = make(map[string]bool)
			}
			folders[end][record.PathKey(dir)] = true
		}
	}
	for _, dir := range dirs {
		for _, end := range pathEndings(dir) {
			if f.labels[dir] = end; len(folders[end]) == 1 {
				break
			}
		}
		f.briefs[f.labels[dir]] = cutParents(f.labels[dir])
	}
	uses := make(map[string]int)
	for _, brief := range f.briefs {
		uses[brief]++
	}
	for label, brief := range f.briefs {
		if uses[brief] > 1 {
			f.briefs[label] = label
		}
	}
	return f
}

// pathEndings is the last folder of a path, then the last two, and so on to the whole.
func pathEndings(dir string) (endings []string) {
	dir = record.SlashPath(dir)
	for i := len(dir) - 2; i >= 0; i-- {
		if dir[i] == '/' {
			endings = append(endings, dir[i+1:])
		}
	}
	return append(endings, dir)
}

func cutParents(label string) string {
	const width = 5
	parts := strings.Split(label, "/")
	if last := len(parts) - 1; last > 1 && parts[0] != "" { // a label starts at the folder that tells it apart
		parts = []string{parts[0], "…", parts[last]}
	}
	for i := range parts[:len(parts)-1] {
		parts[i] = render.CutTo(parts[i], width)
	}
	return strings.Join(parts, "/")
}

func (f folderLabels) cell(dir string) render.Cell { return render.Text(f.labels[dir]) }

// column is cut at the end that leaves its labels apart in the least width.
func (f folderLabels) column() render.Column {
	const narrowest, widest = 9, 24
	c := render.Column{
		Name: "Workspace", Only: render.ScreenOnly, Fit: render.CutEnd, Max: 40,
		// A label that was masked is not found, and so is not cut.
		Brief: func(text string, _ render.Cell, _ render.Options) string { return cmp.Or(f.briefs[text], text) },
	}
	start := func(label []rune, n int) []rune { return label[:n] }
	end := func(label []rune, n int) []rune { return label[len(label)-n:] }
	for c.Least = narrowest; c.Least < widest && !f.apart(c.Least, start); c.Least++ {
		if f.apart(c.Least, end) {
			c.Fit = render.CutStart
			break
		}
	}
	return c
}

// apart reports whether the brief labels all differ in what a column of this width keeps of them.
func (f folderLabels) apart(width int, keep func(label []rune, n int) []rune) bool {
	var kept []string
	for _, brief := range f.briefs {
		if label := []rune(brief); len(label) > width {
			brief = string(keep(label, width-1)) + "…"
		}
		kept = append(kept, brief)
	}
	slices.Sort(kept)
	return len(slices.Compact(kept)) == len(f.briefs)
}
