package cli

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"

	"piscope/internal/record"
)

// progressDelay keeps the bar from flickering past on a quick run.
const progressDelay = 500 * time.Millisecond

// progress shows how much of the input has been read.
type progress struct {
	out         io.Writer // nil when there is no terminal to draw on
	now         func() time.Time
	start       time.Time
	done, total int64
	bar         *progressbar.ProgressBar
}

func (a *app) startProgress(sessions []*record.Session, skip map[*record.Session]bool) (advance func(int64), done func()) {
	p := &progress{now: a.env.Now, start: a.env.Now()}
	if a.env.StderrIsTerminal && a.env.Getenv("TERM") != "dumb" {
		p.out = a.env.Stderr
	}
	for _, s := range sessions {
		if !skip[s] {
			p.total += s.Size
		}
	}
	return p.add, p.close
}

func (p *progress) add(bytes int64) {
	p.done += bytes
	if p.out == nil || p.bar == nil && p.now().Sub(p.start) < progressDelay {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions64(p.total, progressbar.OptionSetWriter(p.out), progressbar.OptionSetDescription("reading"),
			progressbar.OptionSetWidth(30), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))
	}
	_ = p.bar.Set64(p.done) // a bar that cannot be drawn is no reason to stop
}

func (p *progress) close() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
