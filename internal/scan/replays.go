package scan

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"piscope/internal/decode"
	"piscope/internal/record"
)

// replays tells a message that was appended again under a new entry id: to
// rewrite the end of a branch, or to fork a session through Pi's API.
//
// Such a message keeps its own time, so it is older than its file or no newer
// than one before it. Only those are looked up, by what they say of themselves.
// A response id alone is not enough: some servers give every reply the same one.
type replays struct {
	messages lazySet // prompts, replies, summaries and usage entries of all files
	buf      []byte

	// Of the current file:
	results               lazySet
	prompt, reply, result int64 // the latest time of each
	jumped                bool
	// replayedAt is when the last reply was appended, if it was a replay.
	replayedAt int64
}

// oneGo is how soon after a replayed reply, in ms, the entries that came with it are appended.
const oneGo = 1000

func (r *replays) begin() {
	*r = replays{messages: r.messages, buf: r.buf, results: lazySet{last: r.results.last[:0]}}
}

// seen remembers e, and reports whether it replays an earlier entry.
func (r *replays) seen(e *decode.Entry) bool {
	r.jumped = r.jumped || e.Jump
	switch {
	case e.ID == "" || e.Session.Trace:
		return false
	case e.Kind == record.Compaction || e.Kind == record.BranchSummary: // these have no time of their own
		return !e.Usage.Empty() && r.check(&r.messages, e, r.replayedAt != 0)
	case e.Kind == record.UsageEntry: // nor do these, and cache warming repeats its figures
		return !e.Usage.Empty() && r.check(&r.messages, e, r.replayedAt != 0 && e.Time-r.replayedAt <= oneGo)
	case e.Started == 0:
		return false
	}
	olderThanFile := e.Started < e.Session.Created
	switch e.Role {
	case record.User:
		return r.check(&r.messages, e, !advance(&r.prompt, e) && r.jumped || olderThanFile)
	case record.Assistant:
		replay := r.check(&r.messages, e, !advance(&r.reply, e) && (r.jumped || e.Response != 0) || olderThanFile)
		r.replayedAt = 0
		if replay {
			r.replayedAt = e.Time
		}
		return replay
	case record.ToolResult:
		// One that is older than the entry of its call came along with that.
		return r.check(&r.results, e, !advance(&r.result, e) && r.jumped) || e.Started < r.replayedAt
	}
	return false
}

// advance moves latest on to e's own time, and reports whether that is later.
func advance(latest *int64, e *decode.Entry) bool {
	later := e.Started > *latest
	*latest = max(*latest, e.Started)
	return later
}

// check reports whether a suspect is in set, and otherwise adds it.
func (r *replays) check(set *lazySet, e *decode.Entry, suspect bool) bool {
	if e.Copy && e.Role != record.ToolResult { // its original was added
		return false
	}
	key := r.key(e)
	if suspect && !e.Copy && set.has(key) {
		return true
	}
	set.add(key)
	return false
}

// key leaves out the text of replies and results, which a rewrite may shorten.
func (r *replays) key(e *decode.Entry) uint64 {
	b := r.buf[:0]
	for _, n := range [...]int64{e.Started, e.Usage.Input, e.Usage.Output, e.Usage.Tokens()} {
		b = binary.LittleEndian.AppendUint64(b, uint64(n))
	}
	b = append(append(append(b, e.Role...), e.Model...), e.CallID...)
	for i := range e.Blocks {
		b = append(b, e.Blocks[i].CallID...)
		if e.Role != record.Assistant && e.Role != record.ToolResult {
			b = binary.AppendVarint(b, int64(e.Blocks[i].Text.Units))
		}
	}
	r.buf = b
	return xxh3.HashSeed(b, e.Response)
}

// A lazySet only lists its keys until it is asked for one, as most never are.
type lazySet struct {
	full  [][]uint64
	last  []uint64
	table *hashTable[bool]
}

func (s *lazySet) add(key uint64) {
	const chunk = 1024
	if len(s.last) == cap(s.last) {
		s.full, s.last = append(s.full, s.last), make([]uint64, 0, chunk)
	}
	s.last = append(s.last, key)
}

func (s *lazySet) has(key uint64) bool {
	if s.table == nil {
		s.table = new(hashTable[bool])
	}
	for _, keys := range append(s.full, s.last) {
		for _, k := range keys {
			s.table.slot(k)
		}
	}
	s.full, s.last = nil, s.last[:0]
	_, found := s.table.get(key)
	return found
}
