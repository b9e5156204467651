// Piscope reads the session files of the Pi coding agent and reports what a run
// cost, what filled its context, what failed and what to change.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	_ "time/tzdata" // --timezone must work on a machine with no zone database

	"piscope/cli"
)

func main() {
	tuneCollector()
	// A closed pipe then fails the write instead of killing the process, so
	// temporary files are still removed.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(cli.Run(ctx, os.Args[1:], cli.SystemEnv()))
}

// tuneCollector lets a run over one session end before the first collection,
// which would take a sixth of its time. A longer run then collects more often
// than usual: what it keeps has few pointers, so that is cheap and saves memory.
func tuneCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(400) // the first collection comes at 16 MB
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, 70)
}
