package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"piscope/analyze/search"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/internal/scan"
	"piscope/render"
)

// SearchOptions say what to find, and how many matches to list.
type SearchOptions struct {
	Query             search.Query
	Tools             record.Selector
	Limit, PerSession int
	// Keep holds the matches in memory. Without it, listing them may read files again.
	Keep bool
}

// Found is what Search finds.
type Found struct {
	search.Result
	// Err is the first failure to read a file again. Ask once the matches are listed.
	Err error
}

// Search finds entries.
func Search(ctx context.Context, in *Input, o SearchOptions) (*Found, error) {
	finder, found := search.Finder{Redactor: in.Redactor, Query: o.Query}, new(Found)
	again := search.Rereader{
		Secrets: func(s *record.Session) *redact.Redactor {
			taught, err := in.secretsOf(ctx, finder.Redactor, s)
			found.Err = cmp.Or(found.Err, err)
			return taught
		},
		Run: func(s *record.Session, lister *search.Finder) {
			found.Err = cmp.Or(found.Err, in.over(s).rescan(ctx, lister))
		},
	}
	if err := cmp.Or(in.find(ctx, &finder, o.Tools, again), found.Err); err != nil {
		return nil, err
	}
	found.Result = finder.Result(o.PerSession, again)
	if found.MatchCount == 0 {
		in.noteSearched(ctx)
	}
	if o.Limit > 0 {
		found.Result = found.First(o.Limit)
	}
	if o.Keep {
		found.Result = found.Kept()
	}
	named := quoted{}
	for i := range found.Sessions {
		named.addName(found.Sessions[i].File, found.Sessions[i].Name)
		found.Sessions[i].Resume = in.ResumeCommand(found.Sessions[i].Source)
	}
	return found, in.learnQuoted(ctx, named)
}

// find decodes only the files that may match. It reports damage only in those that
// do, or a warning would tell which files hold a secret that was searched for.
func (in *Input) find(ctx context.Context, finder *search.Finder, tools record.Selector, again search.Rereader) (err error) {
	all, sieve := in.Sessions, finder.Sieve()
	if sieve != nil && len(all) > 1 {
		if in.Sessions, err = scan.Sift(ctx, all, in.Skip, search.Reach, sieve.Passes); err != nil {
			return err
		}
		defer func() {
			in.Sessions = all
			in.problems = slices.DeleteFunc(in.problems, func(p record.Problem) bool {
				return p.Code != record.Unreadable && !finder.Matched(p.File)
			})
		}()
	}
	if err := in.selection(ctx, tools); err != nil {
		return err
	}
	if in.Only != nil {
		finder.Tool = func(tool string, request *record.MCPRequest) bool {
			_, ok := in.Only.NameOf(tool, request)
			return ok
		}
	}
	if err = in.scan(ctx, finder); err == nil {
		finder.Verify(again)
	}
	return err
}

// ResumeCommand opens a session in Pi, in its own workspace. It is empty for a file that Pi cannot open.
func (in *Input) ResumeCommand(s *record.Session) string {
	if !in.Store.Resumable(s) {
		return ""
	}
	if rest, ok := strings.CutPrefix(s.File, in.Store.Home+"/"); ok && in.Store.Home != "" {
		return "pi --session ~/" + render.ShellWord(rest)
	}
	return "pi --session " + render.ShellWord(s.File)
}
