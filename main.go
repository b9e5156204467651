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
	"time"
	_ "time/tzdata" // --timezone must work on a machine with no zone database

	"piscope/cli"
	"piscope/internal/temporary"
)

func main() {
	tuneCollector()
	// A closed pipe then fails the write instead of killing the process, so
	// temporary files are still removed.
	signal.Ignore(syscall.SIGPIPE)
	os.Exit(cli.Run(untilSignal(), os.Args[1:], cli.SystemEnv()))
}

// untilSignal returns a context that the first signal ends. A second ends the
// process, as soon as its temporary files are gone.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		<-signals
		cancel()
		<-signals
		exit := func() { os.Exit(130) }      // as a shell reports Ctrl-C
		time.AfterFunc(10*time.Second, exit) // a disk may never answer
		temporary.Abandon(exit)
	}()
	return ctx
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
