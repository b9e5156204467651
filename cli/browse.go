package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"golang.org/x/term"

	"piscope/browse"
	"piscope/internal/store"
	"piscope/internal/temporary"
)

// browseMemory is where the collector starts to work harder, so that the garbage of one
// view does not add to the next. It is soft: a view that needs more gets it.
const browseMemory = 208 << 20

type browseCmd struct {
	targetFlags
	filterFlags
}

func (*browseCmd) Help() string {
	return `Enter opens what is behind a row, and Escape comes back. Tab shows the other views of what is selected, and ? lists the keys. Sessions and turns appear as Pi writes them.

Examples:

	piscope browse
	piscope browse --workspace . --since 7d`
}

func (c *browseCmd) run(a *app) error {
	for _, target := range c.Targets {
		if info, err := os.Stat(a.Store.Abs(target)); target == "-" || err == nil && info.Mode()&os.ModeNamedPipe != 0 {
			return errors.New("browse reads its files again and again, which a pipe does not allow; save it to a file, or use `piscope show -`")
		}
	}
	if _, err := c.filter(a.now()); err != nil {
		return err
	}
	if len(c.Targets) > 0 { // a mistyped one ends as in any other command
		if _, err := a.open(c.targetFlags, c.filterFlags, store.WholeHistory); err != nil {
			return err
		}
	}
	keys, ok := a.env.Stdin.(*os.File)
	if !ok || !term.IsTerminal(int(keys.Fd())) || a.env.Width == 0 || a.env.Getenv("TERM") == "dumb" {
		return errors.New("browse needs a terminal for its keys and its screen; without one, use `piscope sessions`, `piscope show`, `piscope review` and `piscope search`")
	}
	config, err := c.config(a)
	if err != nil {
		return err
	}
	if a.env.Getenv("GOMEMLIMIT") == "" {
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(browseMemory))
	}
	ctx, stop := signal.NotifyContext(a.ctx, syscall.SIGQUIT)
	defer stop()
	// With the hold, not even a second signal ends the process before the terminal is restored.
	terminal := browse.Terminal{In: keys, Out: a.env.screen(), Restored: temporary.Hold()}
	parting, err := browse.Run(ctx, config, terminal, a.feed(c.targetFlags, c.filterFlags))
	if err == nil && parting != "" {
		_, err = io.WriteString(a.env.Stdout, parting+"\n")
	}
	return err
}

// screen is the terminal itself, which --strict wraps.
func (env *Env) screen() io.Writer {
	if d, ok := env.Stdout.(drain); ok {
		return d.Writer
	}
	return env.Stdout
}

func (c *browseCmd) config(a *app) (browse.Config, error) {
	current, err := a.currentSession(c.targetFlags, store.WholeHistory)
	if current != "" {
		c.Targets = []string{current}
	}
	config := browse.Config{
		Scope: browse.Scope{Targets: c.Targets, Workspace: c.Workspace, Since: c.Since, Until: c.Until, Model: c.Model},
		Run:   a.runner(), Flags: a.sourceFlags(), Options: a.options(outputFlags{}), Now: a.env.Now,
		Resume: func(ctx context.Context, target string) (string, error) {
			cmd := &resumeCmd{target: target}
			err := a.quiet(ctx).execute(cmd)
			return cmd.command, err
		},
	}
	if a.Timezone != "" {
		config.Flags = append(config.Flags, []string{"--timezone", a.Timezone})
	}
	return config, err
}

// resumeCmd finds the command that opens a session in Pi. Only the browser runs it.
type resumeCmd struct{ target, command string }

func (*resumeCmd) Help() string { return "" }

func (c *resumeCmd) run(a *app) error {
	in, err := a.openOne(targetFlags{Targets: []string{c.target}}, 0)
	if err != nil {
		return err
	}
	command := in.ResumeCommand(in.Sessions[0])
	switch {
	case command == "":
		return errors.New("this file is not one that Pi can resume")
	case a.safe(command) != command: // what could be shown would open another file
		return errors.New("this file's path cannot be shown as it is; use `pi --resume`")
	}
	c.command = command
	return nil
}
