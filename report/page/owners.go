package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/export/rewrite"
	"piscope/internal/record"
	"piscope/render"
)

// A Workspace is a row of usage --by workspace.
type Workspace struct {
	Path string `json:"path"`
	// Label is unique, though two people's paths can be the same without their homes.
	Label string `json:"label"`
	// Within is the index of each workspace that holds it, its own too.
	Within []int `json:"within"`
}

// A Person is a folder that the command line named or, unless it named several, a home directory.
type Person struct {
	Label string `json:"label"`
	// Command is Days.Command for that folder alone, or empty for a home directory.
	Command string `json:"command"`
}

// owners says whose each session is, and where it ran.
type owners struct {
	workspaces []Workspace
	people     []Person
	of         map[*record.Session]owner
}

type owner struct{ workspace, person int }

// newOwners numbers people in the order of their first sessions, so that a label outlives new work.
func newOwners(sessions []*record.Session, shown func(string) string, command string) owners {
	sessions = slices.SortedStableFunc(slices.Values(sessions), func(a, b *record.Session) int { return cmp.Compare(a.Began(), b.Began()) })
	o := owners{of: make(map[*record.Session]owner, len(sessions))}
	o.addPeople(sessions, shown, command)
	o.addWorkspaces(sessions, shown)
	return o
}

func (o *owners) addPeople(sessions []*record.Session, shown func(string) string, command string) {
	var targets, homes Words
	byTarget := true
	for _, s := range sessions {
		targets.Index(s.Target)
		byTarget = byTarget && s.Target != "" && !strings.HasPrefix(s.Target, s.File) && strings.Contains(command, " "+render.ShellWord(s.Target))
	}
	if byTarget && len(targets.List) > 2 { // the first word is the empty one
		names := targets.List[1:]
		for i, name := range names {
			label, own := shown(name), command+" "
			for _, other := range slices.Delete(slices.Clone(names), i, i+1) {
				if shown(other) == shown(name) { // they differed only in their homes
					label = fmt.Sprint("person ", i+1)
				}
				own = strings.Replace(own, " "+render.ShellWord(other)+" ", " ", 1)
			}
			o.people = append(o.people, Person{label, strings.TrimSpace(own)})
		}
		for _, s := range sessions {
			o.of[s] = owner{person: int(targets.Index(s.Target)) - 1}
		}
		return
	}
	o.people = []Person{{Label: "(no home folder)"}}
	for _, s := range sessions {
		at := int(homes.Index(record.PathKeyOn(s.Cwd, rewrite.HomeOf(s.Cwd))))
		if o.of[s] = (owner{person: at}); at == len(o.people) {
			o.people = append(o.people, Person{Label: fmt.Sprint("person ", at)})
		}
	}
}

func (o *owners) addWorkspaces(sessions []*record.Session, shown func(string) string) {
	var folders spend.Folders
	var paths, firstUsers []string
	index := map[string]int{}
	key := func(path string) string { return strings.TrimSuffix(record.PathKey(path), "/") }
	byKey := map[string][]int{}
	for _, s := range sessions {
		path, own := cmp.Or(folders.Workspace(s.Cwd), analyze.UnknownKey), o.of[s]
		if _, known := index[path]; !known {
			index[path], byKey[key(path)] = len(paths), append(byKey[key(path)], len(paths))
			paths, firstUsers = append(paths, path), append(firstUsers, o.people[own.person].Label)
		}
		own.workspace = index[path]
		o.of[s] = own
	}
	for i, label := range distinct(paths, shown, func(i int) string { return firstUsers[i] }) {
		w, parts := Workspace{Path: paths[i], Label: label}, strings.Split(key(paths[i]), "/")
		for n := range parts {
			w.Within = append(w.Within, byKey[strings.Join(parts[:n+1], "/")]...)
		}
		o.workspaces = append(o.workspaces, w)
	}
}

// distinct gives texts as the page shows them. Those that then look alike get their tags, and if need be a number.
func distinct(texts []string, shown func(string) string, tag func(int) string) []string {
	labels, uses := make([]string, len(texts)), map[string]int{}
	for i, text := range texts {
		labels[i] = shown(text)
		uses[labels[i]]++
	}
	for i, label := range labels {
		if uses[label] == 1 {
			continue
		}
		labels[i] = fmt.Sprintf("%s (%s)", label, tag(i))
		if uses[labels[i]]++; uses[labels[i]] > 1 {
			labels[i] = fmt.Sprintf("%s (%s, %d)", label, tag(i), uses[labels[i]])
		}
	}
	return labels
}
