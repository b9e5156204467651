// Package cli is piscope's command line. Each command has a file that turns its
// flags into a query and prints the result.
//
// Run is a function of its arguments and an Env, so tests run it in process.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/alecthomas/kong"

	"piscope/internal/store"
	"piscope/query"
	"piscope/render"
)

// Exit statuses.
const (
	exitError       = 1
	exitNotFound    = 2
	exitAmbiguous   = 3
	exitCheckFailed = 4
	exitInterrupted = 130 // as a shell reports Ctrl-C
)

// A runner is a command's flags, and what it does with them.
type runner interface {
	run(a *app) error
	// Help is the text under the summary. It ends with examples.
	Help() string
}

// A checkFailed error is a result that was printed and did not pass.
type checkFailed struct{ reason string }

func (e checkFailed) Error() string { return e.reason }

// Run executes one command line and returns its exit status.
func Run(ctx context.Context, args []string, env Env) int {
	a := &app{ctx: ctx, env: env}
	cmd, err := parse(args, &a.globalFlags, &env)
	if err == nil && cmd != nil {
		err = a.execute(cmd)
	}
	return a.exit(err)
}

// parse returns the command to run, or nil after printing help or the version.
func parse(args []string, globals *globalFlags, env *Env) (runner, error) {
	args, err := commandFirst(args)
	if err != nil {
		return nil, err
	}
	finished := false
	parser, runners, err := newParser(args, globals, kong.Writers(env.Stdout, env.Stderr), kong.Exit(func(int) { finished = true }))
	if err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(args)
	if finished {
		return nil, nil
	}
	if err == nil {
		err = cmp.Or(emptyValue(args, parsed.Flags()), checkFormat(parsed))
	}
	if err != nil {
		return nil, usageError(err, args)
	}
	return runners[parsed.Selected().Name], nil
}

// newParser describes only the command that args start with, if there is one,
// since building the rest would take longer than reading a session.
func newParser(args []string, globals *globalFlags, options ...kong.Option) (*kong.Kong, map[string]runner, error) {
	wanted := commands()
	if i := slices.IndexFunc(wanted, func(c command) bool { return len(args) > 0 && c.name == args[0] }); i >= 0 {
		wanted = wanted[i : i+1]
	}
	options = append(options, kong.Name("piscope"), kong.Help(printHelp),
		kong.Vars{"version": "piscope " + version()}, kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true, WrapUpperBound: 100}))
	if len(args) > 0 && args[0] == flagsTopic {
		wanted, options = nil, append(options, describeFlagsTopic())
	}
	runners := make(map[string]runner)
	for _, c := range wanted {
		runners[c.name] = c.runner
		options = append(options, kong.DynamicCommand(c.name, c.summary, c.group, c.runner))
	}
	parser, err := kong.New(globals, options...)
	return parser, runners, err
}

// exit reports err and turns it into a status.
func (a *app) exit(err error) int {
	switch {
	case err == nil, closedPipe(err):
		return 0
	case errors.Is(err, context.Canceled):
		a.say("interrupted")
		return exitInterrupted
	}
	if _, ok := errors.AsType[query.ExplainedError](err); ok {
		a.printWarnings()
	}
	a.say("%v", err)
	if sessions, ok := errors.AsType[*store.AmbiguousError](err); ok {
		a.listCandidates(sessions)
		return exitAmbiguous
	}
	if _, ok := errors.AsType[query.AmbiguousError](err); ok {
		return exitAmbiguous
	}
	if _, ok := errors.AsType[*store.NotFoundError](err); ok {
		return exitNotFound
	}
	if _, ok := errors.AsType[checkFailed](err); ok {
		return exitCheckFailed
	}
	return exitError
}

func (a *app) listCandidates(e *store.AmbiguousError) {
	const most = 20
	for _, s := range e.Candidates[:min(most, len(e.Candidates))] {
		fmt.Fprintf(a.env.Stderr, "  %s\n", a.safe(s.ShortID+"  "+render.Time(s.Created).In(a.Zone)+"  "+s.File))
	}
	if more := len(e.Candidates) - most; more > 0 {
		fmt.Fprintf(a.env.Stderr, "  … %d more\n", more)
	}
}
