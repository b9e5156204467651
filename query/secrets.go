package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/calls"
	"piscope/analyze/secrets"
	"piscope/analyze/spend"
	"piscope/analyze/why"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// Learning a session's secrets takes several times as long as reading it. So a question about
// one session learns first, and one about a history learns afterwards, from the sessions
// that its result quotes. The renderer then masks what was learned, even where a preview cut it short.

// secretsOf returns a Redactor that also knows the secrets of sessions, or base itself if they have none.
// Those of their forebears count, since a sub-agent's task can repeat a secret that only its parent saw named.
func (in *Input) secretsOf(ctx context.Context, base *redact.Redactor, sessions ...*record.Session) (*redact.Redactor, error) {
	if len(sessions) == 0 {
		return base, nil
	}
	learner := secrets.NewLearner()
	for _, forebear := range in.Store.Forebears(ctx, sessions) {
		known := in.inherited[forebear]
		if known == nil {
			known = secrets.NewLearner()
			if err := in.over(forebear).rescan(ctx, known); err != nil {
				return base, err
			}
			if in.inherited == nil {
				in.inherited = make(map[*record.Session]*secrets.Learner)
			}
			in.inherited[forebear] = known
		}
		learner.Inherit(known)
	}
	err := in.over(sessions...).rescan(ctx, learner)
	taught, _ := learner.Teach(base)
	return taught, err
}

// learnSecrets makes the run mask each secret of sessions wherever it appears.
func (in *Input) learnSecrets(ctx context.Context, sessions []*record.Session) (err error) {
	in.Redactor, err = in.secretsOf(ctx, in.Redactor, sessions...)
	return err
}

// quoted is a set of files whose text a result shows.
type quoted map[string]bool

// add notes a file if the text could hold one of its secrets.
func (q quoted) add(file, text string) { q[file] = q[file] || redact.Suspect(text) }

// addName notes a file if its session's name could. The tag that ends a sub-agent's name is no secret.
func (q quoted) addName(file, name string) {
	kind, _ := record.SplitAgentName(name)
	q.add(file, strings.TrimSuffix(cmp.Or(kind, name), "…")) // an extension may cut every name
}

// addRows notes the files of rows by their names and first prompts.
func (q quoted) addRows(rows ...spend.SessionRow) quoted {
	for i := range rows {
		q.addName(rows[i].File, analyze.OrZero(rows[i].Name))
		q.add(rows[i].File, analyze.OrZero(rows[i].FirstPrompt))
	}
	return q
}

// learnNamed is for a result that names every session. It follows the pass, which finds the names.
func (in *Input) learnNamed(ctx context.Context) error {
	files := quoted{}
	for _, s := range in.Sessions {
		files.addName(s.File, s.Name)
	}
	return in.learnQuoted(ctx, files)
}

// learnQuoted learns from the files whose text could hold a secret, and from the others among them
// whose workspace could: a file's path spells its workspace, even where no column shows it.
func (in *Input) learnQuoted(ctx context.Context, files quoted) error {
	return in.learnSecrets(ctx, slices.DeleteFunc(slices.Clone(in.Sessions), func(s *record.Session) bool {
		suspect, shown := files[s.File]
		return !suspect && (!shown || in.Skip[s] || !in.suspectFolder(s.Cwd))
	}))
}

// suspectFolder reports whether a path could hold a secret. The home folder is left out of it,
// or an odd user name would make every session suspect.
func (in *Input) suspectFolder(path string) bool {
	return redact.Suspect(strings.TrimPrefix(path, in.Store.Home+"/"))
}

// addFolders notes the files in scope whose folder, which a result shows, could hold a secret.
func (in *Input) addFolders(files quoted, folder func(*record.Session) string) quoted {
	for _, s := range in.Sessions {
		if !s.OutOfScope && !in.Skip[s] && in.suspectFolder(folder(s)) {
			files[s.File] = true
		}
	}
	return files
}

func workspaceOf(s *record.Session) string { return s.Cwd }

func projectOf(s *record.Session) string { return s.Project }

// LearnWorkspaces is for a result that may name any workspace, or any file, whose path spells one.
func (in *Input) LearnWorkspaces(ctx context.Context) error {
	return in.learnQuoted(ctx, in.addFolders(quoted{}, workspaceOf))
}

// maskFailures learns from the files and from those of the failures, and words the failures again.
func (in *Input) maskFailures(ctx context.Context, files quoted, failures []calls.Failure) error {
	for i := range failures {
		files[failures[i].File] = files[failures[i].File] || failures[i].Suspect()
	}
	err := in.learnQuoted(ctx, files)
	for i := range failures {
		failures[i].Mask(in.Redactor)
	}
	return err
}

// maskWhy learns from the sessions that a result of Why quotes.
func (in *Input) maskWhy(ctx context.Context, r *why.Result) error {
	files := quoted{}
	r.Quotes(files.add)
	if r.Selected == nil {
		return in.learnQuoted(ctx, files)
	}
	return in.maskFailures(ctx, files, r.Selected.Failures)
}

// A liveLearner keeps a Redactor up to date with a session that is still being written.
type liveLearner struct {
	*secrets.Learner
	redactor *redact.Redactor // changed in place, since the pass's other consumers hold it
	count    int
}

func (l *liveLearner) Add(e *work.Step) {
	l.Learner.Add(e)
	if count := l.Count(); count > l.count {
		taught, _ := l.Teach(l.redactor)
		*l.redactor, l.count = *taught, count
	}
}
