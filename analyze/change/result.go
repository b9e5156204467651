// Package change compares the spend of two periods, and splits the difference into its causes.
package change

import "piscope/analyze"

// Result is the time before a split against the time after it.
type Result struct {
	// Split is the first moment of After.
	Split int64 `json:"split"`
	// HistoryStart is when the oldest session in scope began.
	HistoryStart *int64 `json:"historyStart"`
	Before       Side   `json:"before"`
	After        Side   `json:"after"`
	// Change adds up to After.Cost − Before.Cost. It is empty if either is unknown.
	Change  []Effect `json:"change"`
	Verdict Verdict  `json:"verdict"`
	// Margin is two standard errors of the change in cost for each prompt, going by
	// how sessions differ. It is null if there are too few to tell.
	Margin *analyze.Dollars `json:"margin"`
	// Changed lists the settings whose signs differ between the periods.
	Changed []Setting `json:"changed"`
	// Prediction is null unless whatif can replay some of Changed.
	Prediction *Forecast `json:"prediction"`
	// Projects and Sessions have the largest change first.
	Projects []ProjectMove `json:"projects"`
	Sessions []SessionMove `json:"sessions"`
}

// A Side is one of the periods.
type Side struct {
	analyze.Period
	// Prompts leaves out those that an agent gave to a sub-agent.
	Prompts  int64 `json:"prompts"`
	Sessions int   `json:"sessions"`
	analyze.RequestCounts
	// PricedRequests counts those of the requests that have a price.
	PricedRequests int64          `json:"pricedRequests"`
	Tokens         analyze.Tokens `json:"tokens"`
	Unpriced       int64          `json:"unpricedTokens"`
	// Cost leaves out unpriced tokens, and is null if there are no others.
	Cost          *analyze.Dollars `json:"cost"`
	CostPerPrompt *analyze.Dollars `json:"costPerPrompt"`
	// Models is the spend of replies, costliest first.
	Models []analyze.KeyedSpend `json:"models"`
}

// Idle reports whether nothing was asked or spent.
func (s *Side) Idle() bool { return s.Sessions == 0 }

// A Factor is one cause of a change in spend.
type Factor string

// The factors, each with what its Effect measures.
const (
	Prompts   Factor = "prompts"     // their number
	Requests  Factor = "requests"    // replies for each prompt
	Context   Factor = "context"     // tokens sent in a request
	CacheLoss Factor = "cacheLoss"   // tokens in a request that the cache should have held
	Price     Factor = "price"       // dollars for a million tokens, of the same kinds in both periods
	Output    Factor = "output"      // tokens in a reply
	Upkeep    Factor = "cacheUpkeep" // dollars a prompt on refreshes and on keeping writes for an hour
	Summaries Factor = "summaries"   // dollars a prompt on compactions and branch summaries
	Other     Factor = "other"       // dollars a prompt on tools, and on sub-agents with no file
	Unpriced  Factor = "unpriced"    // the share of replies that have no price
)

// An Effect is the part of the change that one factor accounts for.
type Effect struct {
	Factor Factor          `json:"factor"`
	Cost   analyze.Dollars `json:"cost"`
	// Before and After measure the factor, in a unit of its own.
	Before *float64 `json:"before"`
	After  *float64 `json:"after"`
}

// A Verdict is what the evidence says of the cost of a prompt.
type Verdict string

// The verdicts.
const (
	Cheaper      Verdict = "cheaper"
	Dearer       Verdict = "dearer"
	Same         Verdict = "same"
	WithinSpread Verdict = "withinSpread"
	TooFew       Verdict = "tooFewSessions"
	NoPrice      Verdict = "unpriced"
	NoPrompts    Verdict = "noPrompts"
)

// A Setting is something that a user can set, as each period shows it.
type Setting struct {
	Name SettingName `json:"setting"`
	// Of is the model, thinking level or MCP server.
	Of     string  `json:"of" null:"zero"`
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	// Replayed is set if the Prediction accounts for it.
	Replayed bool `json:"replayed"`
}

// A SettingName says what a Setting measures.
type SettingName string

// The settings that leave a sign, each with its measure.
const (
	Model      SettingName = "model"      // share of replies
	Thinking   SettingName = "thinking"   // share of the replies that record a level
	LongCache  SettingName = "longCache"  // share of cache writes that are kept for an hour
	Warming    SettingName = "warming"    // refreshes for each prompt
	CompactAt  SettingName = "compactAt"  // median context before a compaction, or 0 with none
	ResultSize SettingName = "resultSize" // characters in the longest tool result
	Server     SettingName = "server"     // sessions that declared its tools
)

// A Move is spend in both periods.
type Move struct {
	Before analyze.Spend `json:"before"`
	After  analyze.Spend `json:"after"`
	// Change is in the recorded cost, so it leaves out unpriced tokens.
	Change analyze.Dollars `json:"change"`
}

// A ProjectMove is that of a workspace with its worktrees.
type ProjectMove struct {
	Project string `json:"project" null:"zero"`
	Move
}

// A SessionMove is that of what one session owns.
type SessionMove struct {
	ID string `json:"id" null:"zero"`
	// Target names the session to `show`.
	Target  string `json:"target"`
	Name    string `json:"name" null:"zero"`
	File    string `json:"file"`
	Project string `json:"project" null:"zero"`
	Move
}
