package query

import (
	"context"

	"piscope/analyze/status"
	"piscope/analyze/work"
	"piscope/internal/redact"
)

// Status sums up one session and its sub-agents. It reads all that descends from the
// session, since only its results tell a sub-agent from a fork or a handoff.
func Status(ctx context.Context, in *Input) (r status.Result, err error) {
	root, named, kept := in.Sessions[0], in.Sessions, len(in.problems)
	defer func() { in.Sessions = named }()
	if in.Sessions, err = in.Store.WithOffspring(ctx, root); err != nil {
		return r, err
	}
	watcher, sessions, totals := status.NewWatcher(root, in.models(0), in.Redactor), in.newSessions(), new(work.Totals)
	if err := in.scan(ctx, watcher, sessions, totals); err != nil {
		return r, err
	}
	in.dropWarnings(kept, root.File)
	r, read := watcher.Result, len(in.Sessions)
	if in.Sessions, r.SubAgents = status.SubAgents(sessions.Agents(), root); len(in.Sessions) < read {
		totals = new(work.Totals) // without the forks, which may hold the first copy of an entry
		err = in.rescan(ctx, totals)
	}
	if r.Total = totals.Result(); err == nil && (in.suspectFolder(root.Cwd) || r.Largest != nil && redact.Suspect(r.Largest.Subject)) {
		err = in.learnSecrets(ctx, named[:1])
	}
	return r, err
}
