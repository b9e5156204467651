package cli

import (
	"time"

	"github.com/schollz/progressbar/v3"

	"piscope/internal/record"
)

// progressDelay keeps the bar from flickering past on a quick run.
const progressDelay = 500 * time.Millisecond

// startProgress shows how much of the input has been read, if there is a terminal to draw on.
func (a *app) startProgress(sessions []*record.Session, skip map[*record.Session]bool) (advance func(int64), done func()) {
	if !a.env.StderrIsTerminal || a.env.Getenv("TERM") == "dumb" {
		return func(int64) {}, func() {}
	}
	var read, total int64
	for _, s := range sessions {
		if !skip[s] {
			total += s.Size
		}
	}
	var bar *progressbar.ProgressBar
	start := a.env.Now()
	advance = func(bytes int64) {
		if bar == nil && a.env.Now().Sub(start) >= progressDelay {
			bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(a.env.Stderr), progressbar.OptionSetDescription("reading"),
				progressbar.OptionSetWidth(30), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(),
				progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))
		}
		if read += bytes; bar != nil {
			_ = bar.Set64(read) // a bar that cannot be drawn is no reason to stop
		}
	}
	return advance, func() {
		if bar != nil {
			_ = bar.Clear()
		}
	}
}
