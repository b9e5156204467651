package whatif

import (
	"piscope/analyze/work"
	"piscope/internal/record"
)

// Rereads is what the agent really read again after the recorded compactions: the
// files that it had read before, and that the compaction had dropped.
type Rereads struct {
	Compactions int64 `json:"compactions"`
	Tokens      int64 `json:"tokens"`
	// PerCompaction is nil when there was no compaction.
	PerCompaction *int64 `json:"tokensPerCompaction"`
}

// A readLog finds those reads in one session.
type readLog struct {
	latest map[string]int32 // the Index of the last read of each file
	cut    int32            // of the latest compaction
	again  []int32
	// compactions counts those that a request followed.
	compactions int64
	awaited     bool
}

// follow takes an entry and the file that it is the text of, if any.
func (l *readLog) follow(e *work.Step, file string) {
	switch {
	case e.Clears: // what is read again after this is no cost of compacting
		clear(l.latest)
	case e.Kind == record.Compaction:
		l.cut, l.awaited = e.Target, true
		if l.cut == record.NoEntry {
			l.cut = int32(e.Index)
		}
	case e.Role == record.Assistant && l.awaited:
		l.compactions, l.awaited = l.compactions+count(e.Counted()), false
	case file != "":
		if before, read := l.latest[file]; read && before < l.cut && e.Counted() {
			l.again = append(l.again, int32(e.Index))
		}
		if l.latest == nil {
			l.latest = make(map[string]int32)
		}
		l.latest[file] = int32(e.Index)
	}
}

func (l *readLog) count(t *tape, sum *Rereads) {
	sum.Compactions += l.compactions
	for _, at := range l.again {
		sum.Tokens += whole(float64(t.nodes[at].size))
	}
	if sum.Compactions > 0 {
		sum.PerCompaction = new(sum.Tokens / sum.Compactions)
	}
}
