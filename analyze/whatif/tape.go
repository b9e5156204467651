package whatif

import (
	"piscope/analyze/cache"
	"piscope/analyze/carry"
	"piscope/internal/record"
)

// A tape is what a replay needs of one session. It never changes once recorded, so
// several replays can run over it at once.
type tape struct {
	session   *record.Session
	nodes     []node // by Index
	requests  []request
	summaries []summary
	// prunings is what each request that is marked pruned was the first to lack, by its node.
	prunings map[int32][]pruning
	// newSummary is what a compaction that the replay adds is taken to write.
	newSummary summarySize
	reach      reach
}

// A node is one entry, as the context holds it.
type node struct {
	parent int32
	// link is the position of a request or a summary in its list, or for an edit
	// the node whose content it replaces.
	link int32
	// size is in measured tokens. The rest are in characters: units as Pi counts
	// them, text the part that a cap can cut, and brief the part that a request for
	// a summary holds.
	size               float32
	units, text, brief int32
	week               int16
	kind               nodeKind
	// forked is set when an entry other than the next has this one as its parent.
	forked, counted bool
	// cutPoint is set where Pi may start what a compaction keeps.
	cutPoint bool
	// pruned is set on a request that lacks results, with no entry to say so.
	pruned bool
}

// A pruning is the share of a result that left the context.
type pruning struct {
	node  int32
	share float64
}

type nodeKind uint8

const (
	plainNode nodeKind = iota
	requestNode
	editNode
	compactionNode
	branchSummaryNode
)

// A paid is the usage of one recorded request and what it cost.
type paid struct {
	input, read, write, write1h, output int32
	// factor is the recorded cost over that of the same usage at the model's rates.
	// It carries a service tier or a since changed price into the replay.
	factor float64
	lane   carry.Lane
	// replayable is false for a request that is not counted, or that stays as recorded.
	replayable bool
}

func (p *paid) prompt() float64 { return float64(p.input) + float64(p.read) + float64(p.write) }

func (p *paid) usage() record.Usage {
	return record.Usage{
		Input: int64(p.input), CacheRead: int64(p.read), CacheWrite: int64(p.write), CacheWrite1h: int64(p.write1h), Output: int64(p.output),
	}
}

// A request is one that a reply answered.
type request struct {
	paid
	setup    *setup
	declared *declared
	started  int64 // in ms, or 0
	// pause is the ms until the next request of the file, or until its last entry.
	// busy is how much of that the run was still going.
	pause, busy int64
	// system is the tokens of the prompt and tools. messages is the size that the
	// unchanged replay gives the rest, and reused the part of the rest that the
	// request before it on the branch had sent.
	system, messages, reused float32
	// refreshes is how many followed it, and expected how many Pi's rule gives.
	refreshes, expected int16
	refreshCost         float64
	refreshTokens       int64

	usable   bool // Pi measures the context by it
	endsRun  bool
	thinking bool
	long     bool // the cache it left lasts an hour
	last     bool
	// lostAnyway is set for a miss with a cause besides a pause or a change of
	// model, and switched for one after such a change.
	lostAnyway, switched bool
}

// A summary is a recorded compaction or branch summary.
type summary struct {
	paid
	setup *setup
	size  float32 // in the context
	// cut is the first node that a compaction kept, and brief the tokens that the
	// unchanged replay had it summarise.
	cut       int32
	brief     float32
	automatic bool
}

type summarySize struct{ written, carried float64 }

// A setup is a model as one session used it.
type setup struct {
	*model
	policy record.Policy
	window int64 // in force, or 0
	// threshold is the context above which the session was compacted.
	threshold float64
	// reportsCache and writesCache say what its usage has shown.
	reportsCache, writesCache bool
	// leastCached is the fewest tokens that it was seen to cache, or 0.
	leastCached int64
	// billed is Pi's key for the model that answered, and lifetime what the session shows of its cache.
	billed   string
	lifetime cache.Lifetime
	// passed is the largest context that Pi left alone, and fired the least that it
	// compacted by itself, or 0.
	passed, fired float64
}

// A model is what holds for it in every session.
type model struct {
	key string
	record.ModelInfo
	// rates are by lane. The recorded ones are nil if neither the catalog nor its own records give them.
	rates [weighted + 1]*record.Prices
	// firstRefresh is the ms before which no lifetime has its cache refreshed.
	firstRefresh int64
	// used is set once it has a replayable request.
	used bool
}

// declared is the MCP tools of one prompt, in measured tokens.
type declared struct {
	tools []declaredTool
	// shared is what goes only with the last server: the resource tools, and the
	// list of servers.
	shared float64
	// offered are servers that the prompt lists, whether or not they declare tools.
	offered []string
}

type declaredTool struct {
	name   string
	tokens float64
}
