package review

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// changes gathers the files and commits. It follows the file and not a branch,
// since leaving a branch undoes nothing on disk.
type changes struct {
	redactor  *redact.Redactor
	withTurns bool
	files     analyze.Table[fileKey, File]
	calls     int              // that changed files
	asked     map[int][]string // the paths of the current session's calls, by their Number
	commits   []Commit
	earlier   int // how many commits are of earlier sessions
}

// A fileKey is the same for all spellings of a path.
type fileKey struct{ workspace, path string }

// ask notes the paths that a reply's calls would change, which spares a copy of their arguments.
func (a *changes) ask(e *work.Step) {
	if len(e.Calls) == 0 {
		return
	}
	number := e.Calls[0].Number
	for i := range e.Blocks {
		if b := &e.Blocks[i]; b.Kind == record.CallBlock {
			if b.Action.ChangesFiles() {
				a.asked[number] = b.Args.Paths()
			}
			number++
		}
	}
}

// edit notes a call if it changed files, and reports whether it did.
func (a *changes) edit(c *work.Call, turn int) bool {
	if !c.Action.ChangesFiles() || c.Status != record.CallOK {
		return false
	}
	cwd, paths := c.Session.Cwd, a.asked[c.Number]
	if c.Listed != nil {
		paths = c.Listed.Args.Paths()
	}
	if subject := analyze.OnlyPath(c.Subject()); len(paths) == 0 && subject != "" { // a script's record may lack the arguments
		paths = []string{subject}
	}
	a.calls++
	for _, p := range paths {
		p = inWorkspace(cwd, p)
		f := a.files.At(fileKey{cwd, record.PathKeyOn(cwd, p)})
		if f.lastCall == a.calls { // it spelled the file in two ways
			continue
		}
		f.lastCall = a.calls
		if f.Edits++; f.Edits == 1 {
			f.Path, f.Workspace = strings.Clone(p), cwd
		}
		f.Position = c.Position()
		if a.withTurns && (len(f.Turns) == 0 || f.Turns[len(f.Turns)-1] != turn) {
			f.Turns = append(f.Turns, turn)
		}
	}
	return true
}

// homeOf matches the home directory that a workspace is in, which no session records.
var homeOf = regexp.MustCompile(`^(?:(?:[A-Za-z]:)?/(?:home|Users)/[^/]+|/root\b)`)

// inWorkspace is a path relative to the workspace if it is inside, and otherwise whole.
func inWorkspace(cwd, p string) string {
	if record.IsWindowsPath(cwd) {
		p = record.SlashPath(p)
	}
	if rest, ok := strings.CutPrefix(p, "~/"); ok {
		p = cmp.Or(homeOf.FindString(record.SlashPath(cwd)), "~") + "/" + rest
	}
	if p = path.Clean(p); strings.HasPrefix(p, "../") && cwd != "" {
		p = path.Join(record.SlashPath(cwd), p)
	}
	return analyze.RelativeTo(cwd, p)
}

func (a *changes) commit(e *work.Step) {
	for _, made := range e.Commits() {
		own := a.commits[a.earlier:]
		c := Commit{Hash: made.Hash, Subject: a.redactor.Preview(made.Subject, quoteLength), Turn: e.Turn.Number, Position: e.Position()}
		if c.Hash != "" && slices.ContainsFunc(own, func(old Commit) bool { return old.Hash == c.Hash }) {
			continue // printed again, as from a saved log
		}
		if made.Amends {
			c.Amends = 1
			if len(own) > 0 {
				old := own[len(own)-1]
				c.Subject, c.Amends, a.commits = cmp.Or(c.Subject, old.Subject), old.Amends+1, a.commits[:len(a.commits)-1]
			}
		}
		a.commits = append(a.commits, c)
	}
}

func (a *changes) end() {
	a.earlier = len(a.commits)
	clear(a.asked)
}

func (a *changes) mostEditedFirst() []File {
	files := a.files.Values()
	slices.SortStableFunc(files, func(x, y File) int { return cmp.Compare(y.Edits, x.Edits) })
	return files
}
