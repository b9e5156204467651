package work

import (
	"math"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/internal/record"
)

// The bounds within which a request's growth is believed to be that of the
// entries added, as multiples of their chars/4 estimate. Dense text such as
// base64 or Chinese comes close to the upper one.
const (
	LeastGrowth = 0.25
	MostGrowth  = 8
	// Framing is the tokens that a provider may add around a few short messages.
	Framing = 200
)

const (
	// A shortfall is noise, such as a prompt that changed unrecorded, up to the larger
	// of so many tokens and this share of the context.
	noiseTokens, noiseShare = 1000, 0.01
	// leastPrunedGrowth replaces LeastGrowth on a branch that has been pruned before.
	leastPrunedGrowth = 0.6
	// keptTokens is what Pi's compaction keeps by default.
	keptTokens = 20_000
)

// A volume is chars/4 of the text in a context, and of the results among it. It leaves
// out thinking and images, which a provider may drop or count in its own way.
type volume struct{ text, results int32 }

func (v volume) with(e *record.Entry) volume {
	switch {
	case e.Clears:
		return volume{}
	case e.Kind == record.Compaction:
		v = volume{min(v.text, keptTokens), min(v.results, keptTokens)}
	}
	if _, held := branch.OriginOf(e); !held || !branch.Sent(e) {
		return v
	}
	units := 0
	for i := range e.Blocks {
		if b := &e.Blocks[i]; b.Kind != record.ThinkingBlock && b.Kind != record.ImageBlock {
			units += analyze.BlockUnits(b)
		}
	}
	v.text = narrow(int64(v.text) + int64(units+2)/4)
	if e.Role == record.ToolResult {
		v.results = narrow(int64(v.results) + int64(units+2)/4)
	}
	return v
}

func narrow(tokens int64) int32 { return int32(min(max(tokens, 0), math.MaxInt32)) }

// A baseline is what the next request's size is compared with, beside Past.Request.
type baseline struct {
	// setting is nil if the two cannot be compared.
	setting *record.Setting
	model   string
	// text is the volume that the request sent.
	text int32
	// What may leave without any pruning: the thinking of the turn so far, which some
	// providers drop at the next prompt, and growth that no entry explained.
	thinking, surplus int32
	// short is by how much the latest requests in a row fell short, while that may be noise.
	short   int32
	pruning bool
}

// compare sets e.Pruned for a request that sent a volume, and returns the baseline that
// it leaves. own is the text of its reply.
func (p *Past) compare(e *Step, sent volume, own int32) baseline {
	was, u := &p.baseline, &e.Usage
	next := baseline{setting: e.Setting, model: e.BilledModel, text: sent.text, pruning: was.pruning}
	next.thinking = narrow(u.Output - int64(own))
	if u.InputHoldsCache {
		next.setting = nil
	}
	if was.setting == nil || next.setting == nil || p.Edited || p.Request.Current() == 0 ||
		was.model != next.model || was.setting != next.setting && *was.setting != *next.setting {
		return next
	}
	grown, added := float64(u.Prompt()-p.Request.Tokens), float64(sent.text-was.text)
	next.surplus = was.surplus
	if grown > MostGrowth*added+float64(was.thinking)+Framing {
		next.surplus = narrow(int64(was.surplus) + int64(grown-added))
	}
	least, noise := LeastGrowth, max(noiseTokens, noiseShare*float64(p.Request.Tokens))
	if was.pruning {
		least, noise = leastPrunedGrowth, Framing
	}
	if !p.Asked {
		next.thinking = narrow(int64(next.thinking) + int64(was.thinking))
	} else if grown < least*added {
		grown += float64(was.thinking)
	}
	short := least*added - grown
	if short <= 0 {
		return next
	}
	next.surplus = narrow(int64(was.surplus) - int64(short))
	short += float64(was.short) - float64(was.surplus)
	switch gone := added - grown; {
	case short <= noise:
		next.short = narrow(int64(short))
	case float64(sent.results) >= LeastGrowth*gone && u.Prompt() > noiseTokens:
		e.Pruned, next.pruning = int64(gone), true
	}
	return next
}

// Unmeasured reports whether e is a reply from a server that reports no prompt tokens.
func (e *Step) Unmeasured() bool {
	return e.Role == record.Assistant && !e.Failed() && !e.Repeat && e.ContextSize() == 0
}

// ContextEstimate is chars/4 of the context once e is in it. It needs the parts Prompts and Pasts.
func (e *Step) ContextEstimate() int64 {
	e.Cursor.MoveTo(e.InForce)
	return e.Cursor.Estimate() + int64(e.volume.text)
}

// Tree lets t stand among a Reader's consumers, and tells it whether any request was pruned.
func Tree(t *branch.Tree) Consumer { return tree{t} }

type tree struct{ *branch.Tree }

func (tree) Needs() Parts { return Pasts }

func (t tree) Add(e *Step) {
	t.Pruned = t.Pruned || e.Pruned > 0
	t.Tree.Add(e.Entry)
}
