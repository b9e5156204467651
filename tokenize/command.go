package tokenize

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"
)

const (
	runLimit = 10 * time.Second
	maxRuns  = 8
)

// Command returns a counter that runs command through the shell in dir, with a
// text on standard input, and takes the first run of digits it prints. Each
// distinct text that is not empty gets one run of at most 10 s, 8 at a time.
// After a failure no more runs start: that text and the rest get chars/4.
// A blank command is chars/4.
func Command(ctx context.Context, command, dir string) Counter {
	command = strings.TrimSpace(command)
	if command == "" {
		return chars{}
	}
	return &external{ctx: ctx, shell: shell{command, dir, runLimit}, cache: map[xxh3.Uint128]int{}}
}

type external struct {
	ctx   context.Context
	shell shell
	batch sync.Mutex // held through a Count, so that maxRuns holds across callers

	mu      sync.Mutex // guards the fields below
	cache   map[xxh3.Uint128]int
	failure string
}

func (e *external) Cost() Cost { return External }

func (e *external) Name() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.failure == "":
		return e.shell.command
	case len(e.cache) == 0:
		return charsName
	}
	return e.shell.command + ", then " + charsName
}

func (e *external) Failure() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.failure
}

func (e *external) Count(texts ...string) []int {
	e.batch.Lock()
	defer e.batch.Unlock()

	keys := make([]xxh3.Uint128, len(texts))
	pending := map[xxh3.Uint128]bool{}
	var runs errgroup.Group
	runs.SetLimit(maxRuns)
	for i, text := range texts {
		key := xxh3.HashString128(text)
		keys[i] = key
		if _, known := e.cached(key); known || pending[key] || text == "" {
			continue
		}
		pending[key] = true
		runs.Go(func() error {
			e.measure(key, text)
			return nil
		})
	}
	_ = runs.Wait() // measure records its own failures

	counts := make([]int, len(texts))
	for i, key := range keys {
		count, known := e.cached(key)
		if !known {
			count = fromText(texts[i])
		}
		counts[i] = count
	}
	return counts
}

func (e *external) cached(key xxh3.Uint128) (count int, known bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	count, known = e.cache[key]
	return count, known
}

// measure caches the command's count of text, or records the first failure.
func (e *external) measure(key xxh3.Uint128, text string) {
	if e.Failure() != "" {
		return
	}
	count, err := e.shell.count(e.ctx, text)
	e.mu.Lock()
	defer e.mu.Unlock()
	if err == nil {
		e.cache[key] = count
	} else if e.failure == "" {
		e.failure = err.Error()
	}
}
