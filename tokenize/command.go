package tokenize

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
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
	return &external{ctx: ctx, shell: shell{command, dir, runLimit}, known: map[xxh3.Uint128]*int{}}
}

type external struct {
	ctx      context.Context
	shell    shell
	answered atomic.Bool  // a run has given a count
	failure  atomic.Value // the first, as a string

	batch sync.Mutex // held through a Count, so that maxRuns holds across callers
	known map[xxh3.Uint128]*int
}

func (e *external) Cost() Cost { return External }

func (e *external) Name() string {
	switch {
	case e.Failure() == "":
		return e.shell.command
	case !e.answered.Load():
		return charsName
	}
	return e.shell.command + ", then " + charsName
}

func (e *external) Failure() string {
	reason, _ := e.failure.Load().(string)
	return reason
}

func (e *external) Count(texts ...string) []int {
	e.batch.Lock()
	defer e.batch.Unlock()
	var runs errgroup.Group
	runs.SetLimit(maxRuns)
	for _, text := range texts {
		if key := xxh3.HashString128(text); e.known[key] == nil {
			count := new(int)
			e.known[key] = count
			runs.Go(func() error {
				*count = e.measure(text)
				return nil
			})
		}
	}
	_ = runs.Wait() // measure records its own failures
	return countEach(texts, func(text string) int { return *e.known[xxh3.HashString128(text)] })
}

func (e *external) measure(text string) int {
	if text == "" || e.Failure() != "" {
		return fromText(text)
	}
	count, err := e.shell.count(e.ctx, text)
	if err != nil {
		e.failure.CompareAndSwap(nil, err.Error())
		return fromText(text)
	}
	e.answered.Store(true)
	return count
}

const (
	// maxOutput is how many bytes of each output stream are kept.
	maxOutput = 64 << 10
	// pipeGrace is how long a child may hold the pipes once the shell is gone.
	pipeGrace = time.Second
)

// shell runs a tokenizer command.
type shell struct {
	command, dir string
	limit        time.Duration
}

// count runs the command once. An error ends with the first line of stderr.
func (s shell) count(ctx context.Context, text string) (int, error) {
	var stdout, stderr head
	count, err := 0, s.run(ctx, text, &stdout, &stderr)
	if err == nil {
		count, err = firstNumber(string(stdout))
	}
	if line, _, _ := strings.Cut(strings.TrimSpace(string(stderr)), "\n"); err != nil && line != "" {
		err = fmt.Errorf("%w: %s", err, strings.TrimSpace(line))
	}
	return count, err
}

func (s shell) run(ctx context.Context, text string, stdout, stderr *head) error {
	limited, cancel := context.WithTimeout(ctx, s.limit)
	defer cancel()
	cmd := shellCommand(limited, s.command)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = s.dir, strings.NewReader(text), stdout, stderr
	cmd.Cancel = func() error { return killTree(cmd.Process) }
	cmd.WaitDelay = pipeGrace
	err := cmd.Run()
	if err == nil {
		return nil
	}
	if cmd.Process != nil {
		killOrphans(cmd.Process)
	}
	switch {
	case ctx.Err() != nil:
		return errors.New("interrupted")
	case errors.Is(err, exec.ErrWaitDelay):
		return errors.New("left a process holding its output open")
	case limited.Err() != nil:
		return fmt.Errorf("timed out after %v", s.limit)
	}
	return err
}

// firstNumber reads the first run of digits. It must fit 31 bits, so that sums
// of counts cannot overflow.
func firstNumber(output string) (int, error) {
	const digits = "0123456789"
	start := strings.IndexAny(output, digits)
	if start < 0 {
		return 0, errors.New("printed no number")
	}
	end := len(output) - len(strings.TrimLeft(output[start:], digits))
	if end == maxOutput { // more digits may have been dropped
		return 0, errors.New("printed too much output")
	}
	count, err := strconv.ParseInt(output[start:end], 10, 32)
	if err != nil {
		return 0, errors.New("printed a number too large for a token count")
	}
	return int(count), nil
}

// head is a writer that keeps the first maxOutput bytes and drops the rest.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), maxOutput-len(*h))]...)
	return len(p), nil
}
