package scan

import (
	"path"
	"regexp"
	"strings"

	"piscope/internal/record"
)

// sessionStem matches the name that Pi gives a file: <time>_<id>.
var sessionStem = regexp.MustCompile(`^\d{4}-\d\d-\d\dT[\d-]+Z_`)

// placeChild notes what a file's place says of the session that started it.
// pi-subagents keeps the children of P.jsonl at P/<run>/run-<n>/session.jsonl or
// in P/forks, and oh-my-pi at P/<id>.jsonl, with theirs below them in turn.
func placeChild(s *record.Session, byPath map[string]*record.Session) {
	dir, name := splitOriginal(s.Path)
	dir = path.Clean(dir)
	switch {
	case name == "session.jsonl" && strings.HasPrefix(path.Base(dir), "run-"):
		s.Spawner, s.Origin = path.Dir(path.Dir(dir))+".jsonl", record.PiSubagents
	case path.Base(dir) == "forks" && FileKey(s.ParentFile) == FileKey(path.Dir(dir)+".jsonl"):
		s.Spawner, s.Origin = path.Dir(dir)+".jsonl", record.PiSubagents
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
