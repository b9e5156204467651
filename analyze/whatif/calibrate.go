package whatif

import (
	"cmp"
	"math"

	"piscope/internal/record"
)

// usualSummary is the tokens of a new summary in a session that has none of its own.
const usualSummary = 2500

// calibrate runs the unchanged replay of a tape, and notes on it what the record
// shows of the settings that were in force. Today's settings.json stands in only
// where the record does not contradict it.
func (r *recording) calibrate(t *tape) {
	base := replay{tape: t, trial: new(trial), calibrating: true}
	base.run()
	for _, s := range r.setups.All {
		s.threshold = s.limit(s.window)
		if s.fired > 0 {
			s.threshold = min(s.threshold, s.fired-1)
		}
		s.threshold = max(s.threshold, s.passed)
	}
	r.inferWarming(t)
	t.newSummary = ownSummary(t)
	base.measureReach()
}

// limit is the threshold that the user's settings give in a window.
func (s *setup) limit(window int64) float64 {
	if !s.policy.AutoCompact || window == 0 {
		return math.Inf(1)
	}
	return float64(window - s.policy.Reserve)
}

// judge notes a recorded compaction of a context. Pi does not record why it compacted,
// but nobody types /compact in the middle of a run or beyond the threshold.
func (s *summary) judge(b *branchState) {
	context := b.measured + b.tail
	s.automatic = b.measured > 0 && (b.midRun || context > s.setup.limit(s.setup.window))
	if s.automatic {
		s.setup.fired = min(cmp.Or(s.setup.fired, context), context)
	}
}

func ownSummary(t *tape) summarySize {
	var sum summarySize
	var n float64
	for i := range t.summaries {
		if s := &t.summaries[i]; s.size > 0 { // only a compaction has a size
			sum.carried, sum.written, n = sum.carried+float64(s.size), sum.written+cmp.Or(float64(s.output), float64(s.size)), n+1
		}
	}
	if n == 0 {
		return summarySize{usualSummary, usualSummary}
	}
	return summarySize{sum.written / n, sum.carried / n}
}

// inferWarming lowers the session's mode where Pi let a refresh go that the mode
// would have sent, and raises it where Pi sent one.
func (r *recording) inferWarming(t *tape) {
	var skippedIdle, skippedBusy bool
	for i := range t.requests {
		q := &t.requests[i]
		due := func(mode record.Warming) int16 { return q.recordedWarmer(mode).refreshes(q, q.prompt(), q.pause) }
		if q.refreshes == 0 {
			skippedIdle, skippedBusy = skippedIdle || due(record.WarmIdle) > 0, skippedBusy || due(record.WarmStreaming) > 0
		}
	}
	for _, s := range r.setups.All {
		switch mode := &s.policy.Warming; {
		case r.warmedIdle:
			*mode = record.WarmIdle
		case r.warmedBusy && (skippedIdle || *mode == record.WarmOff):
			*mode = record.WarmStreaming
		case r.warmedBusy:
		case skippedBusy:
			*mode = record.WarmOff
		case skippedIdle && *mode == record.WarmIdle:
			*mode = record.WarmStreaming
		}
	}
	for i := range t.requests {
		q := &t.requests[i]
		q.expected = q.recordedWarmer(q.setup.policy.Warming).refreshes(q, q.prompt(), q.pause)
	}
}
