package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"piscope/internal/store"
	"piscope/query"
	"piscope/report"
)

// pageCommands are those that a link may run: each writes nothing, and ends in one document.
var pageCommands = []string{
	defaultCommand, "why", "whatif", "review", "doctor", "stats", "usage", "sessions", "tree", "cache", "limits",
	"search", "show", "context", "resources", "tools", "mcp",
}

// quiet is a fresh run with a's global flags, which prints nothing. It shares no state with a.
func (a *app) quiet(ctx context.Context) *app {
	q := &app{globalFlags: a.globalFlags, ctx: ctx, env: a.env}
	q.env.Stdin, q.env.Stdout, q.env.Stderr = strings.NewReader(""), io.Discard, io.Discard
	q.env.StderrIsTerminal, q.Strict = false, false
	return q
}

// runner runs command lines in this process. Their own global flags give way to a's.
func (a *app) runner() report.Runner {
	return func(ctx context.Context, args []string) (*report.Page, error) {
		q := a.quiet(ctx)
		page, err := q.page(args)
		return page, q.masked(err)
	}
}

func (a *app) page(args []string) (page *report.Page, err error) {
	noPage := fmt.Errorf("run `piscope %s` in a shell", strings.Join(args, " "))
	if len(args) == 0 || !slices.Contains(pageCommands, args[0]) {
		return nil, noPage
	}
	var given globalFlags
	cmd, err := parse(args, &given, &a.env)
	if err != nil {
		return nil, err
	}
	a.Current = a.Current || given.Current
	a.keep = func(p *report.Page) { page = p }
	if cmd != nil {
		err = a.execute(cmd)
	}
	if _, verdict := errors.AsType[checkFailed](err); err != nil && !verdict {
		return nil, err
	}
	if page == nil {
		return nil, noPage
	}
	page.Within = func(command string, flags ...string) []string { return a.opened.commandArgs(command, flags...) }
	return page, a.ctx.Err()
}

// A maskedError has a message that is safe to show.
type maskedError struct {
	message string
	cause   error
}

func (e maskedError) Error() string { return e.message }
func (e maskedError) Unwrap() error { return e.cause }

func (a *app) masked(err error) error {
	if err == nil {
		return nil
	}
	return maskedError{a.safe(err.Error()), err}
}

// feed lists the sessions that `piscope sessions` would, for as long as it runs.
func (a *app) feed(targets targetFlags, flags filterFlags) query.Feed {
	return query.Feed{Open: func(ctx context.Context, use func(*query.Input) error) error {
		q := a.quiet(ctx)
		return q.masked(q.execute(openOnly{targets, flags, use}))
	}}
}

// openOnly is a command that hands its input to a function.
type openOnly struct {
	targets targetFlags
	flags   filterFlags
	use     func(*query.Input) error
}

func (openOnly) Help() string { return "" }

func (c openOnly) run(a *app) error {
	in, err := a.openRecent(c.targets, c.flags, store.Request{})
	if err != nil {
		return err
	}
	return c.use(in.Input)
}
