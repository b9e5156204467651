// Piscope reads the session files of the Pi coding agent and reports what a run
// cost, what filled its context, what failed and what to change.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // --timezone must work on a machine with no zone database

	"piscope/internal/cli"
)

func main() {
	// A closed pipe then fails the write instead of killing the process, so
	// temporary files are still removed.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(cli.Run(ctx, os.Args[1:], cli.SystemEnv()))
}
