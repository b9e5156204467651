package scan

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"piscope/internal/record"
)

// Order links each session to its parent and sorts them oldest first, a parent
// always before its children. The first file to hold an entry owns it, so this
// order decides who is credited with spend that was copied.
func Order(sessions []*record.Session) []*record.Session {
	slices.SortFunc(sessions, func(a, b *record.Session) int {
		return cmp.Or(
			falseFirst(a.Trace, b.Trace),
			falseFirst(a.TotalsOnly, b.TotalsOnly),
			falseFirst(a.Created == 0, b.Created == 0),
			cmp.Compare(a.Created, b.Created),
			falseFirst(!IsOriginal(a), !IsOriginal(b)),
			strings.Compare(a.File, b.File))
	})
	files, byPath := NewFileIndex(sessions), indexPaths(sessions)
	byID := make(map[string]*record.Session, len(sessions)) // some descendants name a parent by its id
	for _, s := range slices.Backward(sessions) {
		byID[s.ID] = s
	}
	delete(byID, "")
	for _, s := range sessions {
		placeChild(s, byPath)
		s.Parent = cmp.Or(files.Find(ParentFile(s)), byID[s.ParentFile], byPath[s.Spawner])
		if s.Origin == record.OhMyPi { // its folder outranks a header that a fork copied
			s.Parent = cmp.Or(byPath[s.Spawner], s.Parent)
		}
		if s.Parent == s {
			s.Parent = nil
		}
	}

	ordered := make([]*record.Session, 0, len(sessions))
	placed := make(map[*record.Session]bool, len(sessions))
	for _, s := range sessions {
		first := len(ordered)
		for ; s != nil && !placed[s]; s = s.Parent {
			placed[s] = true
			ordered = append(ordered, s)
		}
		slices.Reverse(ordered[first:])
	}
	placeProjects(ordered)
	return ordered
}

// ParentFile is the file of the session that s came from: the one its header
// names, else the one whose folder of sub-agents it is in.
func ParentFile(s *record.Session) string { return cmp.Or(s.ParentFile, s.Spawner) }

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// IsOriginal reports whether the file has the name that Pi gave it, unlike an
// export or a backup with the same session id.
func IsOriginal(s *record.Session) bool {
	stem, ok := strings.CutSuffix(s.File, ".jsonl")
	return ok && s.ID != "" && strings.HasSuffix(stem, s.ID)
}

// A FileIndex finds a session by a path recorded in another, though the history
// may since have been moved, compressed or copied from another system.
type FileIndex map[string][]*record.Session

// NewFileIndex indexes sessions. Of several that fit equally, Find takes the first.
func NewFileIndex(sessions []*record.Session) FileIndex {
	index := make(FileIndex, len(sessions))
	for _, s := range sessions {
		key := FileKey(s.Path)
		index[key] = append(index[key], s)
		if s.Joined && s.PiName() != key {
			index[s.PiName()] = append(index[s.PiName()], s)
		}
	}
	return index
}

// Find returns the session whose path ends most like the recorded one, or nil.
func (index FileIndex) Find(recorded string) *record.Session {
	if recorded == "" {
		return nil
	}
	candidates := index[FileKey(recorded)]
	if len(candidates) == 1 {
		return candidates[0]
	}
	var best *record.Session
	longest := -1
	for _, s := range candidates {
		if n := commonSuffix(path.Dir(record.SlashPath(s.Path)), path.Dir(record.SlashPath(recorded))); n > longest {
			best, longest = s, n
		}
	}
	return best
}

// FileKey is the part of a path that identifies a session wherever it is kept.
// That is the file's name, except that pi-subagents calls every child
// <run>/run-<n>/session.jsonl, and oh-my-pi's names repeat from parent to parent.
func FileKey(file string) string {
	dir, name := splitOriginal(file)
	if name != "session.jsonl" {
		if sessionStem.MatchString(name) {
			return name
		}
		return path.Join(belowSession(dir), name)
	}
	dir = path.Clean(dir)
	return path.Join(path.Base(path.Dir(dir)), path.Base(dir), name)
}

// splitOriginal splits a path, and drops what compressing or backing up the file
// added to its name, as in .jsonl.gz, .jsonl.bak and .jsonl~.
func splitOriginal(file string) (dir, name string) {
	const extension = ".jsonl"
	dir, name = path.Split(record.SlashPath(file))
	if at := strings.LastIndex(name, extension); at >= 0 {
		return dir, name[:at+len(extension)]
	}
	return dir, strings.TrimSuffix(name, ".gz")
}

func commonSuffix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// sessionStem matches the name that Pi gives a file: <time>_<id>.
var sessionStem = regexp.MustCompile(`^\d{4}-\d\d-\d\dT[\d-]+Z_`)

// placeChild notes what a file's place says of the session that started it.
// pi-subagents keeps the children of P.jsonl at P/<run>/run-<n>/session.jsonl or
// in P/forks, gotgenes' pi-subagents in P/tasks, and oh-my-pi at P/<id>.jsonl, with theirs below them in turn.
func placeChild(s *record.Session, byPath map[string]*record.Session) {
	dir, name := splitOriginal(s.Path)
	dir = path.Clean(dir)
	switch {
	case name == "session.jsonl" && strings.HasPrefix(path.Base(dir), "run-"):
		s.Spawner, s.Origin = path.Dir(path.Dir(dir))+".jsonl", record.PiSubagents
	case path.Base(dir) == "forks" && FileKey(s.ParentFile) == FileKey(path.Dir(dir)+".jsonl"):
		s.Spawner, s.Origin = path.Dir(dir)+".jsonl", record.PiSubagents
	case path.Base(dir) == "tasks" && byPath[dir+".jsonl"] == nil && !s.Trace &&
		(byPath[path.Dir(dir)+".jsonl"] != nil || sessionStem.MatchString(path.Base(path.Dir(dir)))):
		s.Spawner, s.Origin = path.Dir(dir)+".jsonl", record.GotgenesSubagents
	case s.Trace || sessionStem.MatchString(name):
	case byPath[dir+".jsonl"] != nil || belowSession(dir) != "":
		s.Spawner, s.Origin = dir+".jsonl", record.OhMyPi
		if strings.HasPrefix(name, "__advisor.") {
			s.AgentType = "advisor"
		}
	}
	s.Subagent = s.Spawner != ""
}

// InSessionFolder reports whether s is below a folder named after a session, where sub-agents are kept.
func InSessionFolder(s *record.Session) bool {
	return belowSession(path.Dir(record.SlashPath(s.Path))) != ""
}

// belowSession is dir from the last folder that is named after a session, or empty.
func belowSession(dir string) string {
	for end := len(dir); end > 0; {
		start := strings.LastIndexByte(dir[:end], '/') + 1
		if sessionStem.MatchString(dir[start:end]) {
			return dir[start:]
		}
		end = start - 1
	}
	return ""
}

// folderOf is the folder named after a file.
func folderOf(file string) string {
	dir, name := splitOriginal(file)
	return dir + strings.TrimSuffix(name, ".jsonl")
}

// indexPaths finds the first session at a path, compressed or not.
func indexPaths(sessions []*record.Session) map[string]*record.Session {
	byPath := make(map[string]*record.Session, len(sessions))
	for _, s := range sessions {
		if key := folderOf(s.Path) + ".jsonl"; byPath[key] == nil {
			byPath[key] = s
		}
	}
	return byPath
}
