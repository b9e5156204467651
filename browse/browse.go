// Package browse walks a history in a terminal. It holds navigation only: a page is
// either the live list of sessions or what a piscope command prints, and a row of
// either leads to another page.
//
// Keys change the model and nothing else. After each message, sync starts the work
// that the visible pages lack and cancels the rest, so no key waits for a file.
package browse

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"piscope/analyze"
	"piscope/internal/crash"
	"piscope/query"
	"piscope/render"
	"piscope/report"
)

// Config is what a browser reads, and how.
type Config struct {
	Scope Scope
	// Run executes a command line.
	Run report.Runner
	// Flags are those that Run adds to every command line, each with its value.
	Flags [][]string
	// Resume returns the command that opens a target in Pi.
	Resume func(ctx context.Context, target string) (string, error)
	// Options mask and colour the browser's own rows.
	Options render.Options
	Now     func() time.Time
}

// A Terminal is where a browser runs.
type Terminal struct {
	In  io.Reader
	Out io.Writer
	// Restored is called once the terminal is as it was.
	Restored func()
}

// Run browses until the user leaves or ctx ends. It returns a command to leave on the
// screen, if one was asked for.
func Run(ctx context.Context, c Config, t Terminal, feed query.Feed) (string, error) {
	work, stop := context.WithCancel(ctx)
	defer stop()
	m := New(work, c)
	feed.Visible = func() []string { return analyze.OrZero(m.visible.Load()) }
	program := tea.NewProgram(m, tea.WithContext(ctx), tea.WithInput(t.In), tea.WithOutput(t.Out), tea.WithoutSignalHandler())
	restored := make(chan struct{})
	defer crash.Before(func() {
		program.Quit()
		<-restored
	})()
	var watcher sync.WaitGroup
	watcher.Go(func() {
		defer func() {
			if cause := recover(); cause != nil { // or the process would end with the terminal raw
				program.Send(&query.Listing{Err: fmt.Errorf("listing the sessions failed: %v", cause)})
			}
		}()
		feed.Run(work, func(l *query.Listing) { program.Send(l) })
	})
	_, err := program.Run()
	close(restored)
	t.Restored()
	stop()
	watcher.Wait()
	m.working.Lock() // jobs remove their temporary files as they end
	defer m.working.Unlock()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	return m.parting, err
}
