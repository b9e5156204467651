package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"piscope/analyze/branch"
	"piscope/analyze/calls"
	"piscope/analyze/carry"
	"piscope/analyze/window"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/tokenize"
)

// WindowSettings override what would be looked up about a model.
type WindowSettings struct {
	Window       int64 // in tokens, or 0
	TrustProject bool  // use the project's own settings, and run its tokenizer
}

// limits looks up the window and the buffer in force at the end of a branch.
func (in *Input) limits(f WindowSettings, s *record.Session, b *branch.Branch) window.ContextLimits {
	var l window.ContextLimits
	policy := in.Store.Policy(b.Setting.Model, s.Cwd, f.TrustProject)
	l.Reserve, l.AutoCompact = policy.Reserve, policy.AutoCompact
	l.Window, l.WindowSource = in.models(f.Window).Window(s, b.Setting)
	return l
}

// ContextOptions say where to measure a context, and how.
type ContextOptions struct {
	WindowSettings
	At, Config string
	// Counter outranks TokenizerCommand, and that the configuration. The default is chars/4.
	Counter                    tokenize.Counter
	TokenizerCommand           string
	Messages, Previews, Growth bool
}

// Context measures the context of one session, by the categories that it also returns.
// The result is empty for a file that has only totals.
func Context(ctx context.Context, in *Input, o ContextOptions) (r window.ContextResult, categories []record.Category, err error) {
	active, err := in.branchAt(ctx, o.At)
	if err != nil || in.TotalsOnly() {
		return r, nil, err
	}
	config, err := in.Store.ContextConfig(in.Sessions[0].Cwd, o.Config, o.TrustProject)
	if err != nil {
		return r, nil, err
	}
	if command := cmp.Or(o.TokenizerCommand, config.TokenizerCommand); command != "" && o.Counter == nil {
		o.Counter = tokenize.Command(ctx, command, in.Store.Cwd)
	}
	if err := in.learnSecrets(ctx, in.Sessions); err != nil {
		return r, nil, err
	}
	sizes, err := in.newContext(ctx, active, window.ContextOptions{Counter: cmp.Or(o.Counter, tokenize.Chars()), Messages: o.Messages, Previews: o.Previews})
	if err != nil {
		return r, nil, err
	}
	consumers, growth := []work.Consumer{sizes}, window.NewGrowth(active, in.Redactor)
	if o.Growth {
		consumers = append(consumers, growth)
	}
	if err := in.rescan(ctx, consumers...); err != nil {
		return r, nil, err
	}
	limits := in.limits(o.WindowSettings, in.Sessions[0], active)
	limits.Categories = config.Categories
	r = sizes.Result(limits)
	if o.Growth {
		r.Growth = growth.Result()
	}
	return r, config.Categories, ctx.Err() // an interrupted tokenizer would look like a failed one
}

// newContext follows the first pass over a session. Only one that was pruned takes another pass, to find what left.
func (in *Input) newContext(ctx context.Context, b *branch.Branch, o window.ContextOptions) (*window.Context, error) {
	o.Redactor = in.Redactor
	if b.Pruned {
		p := carry.NewPruning(b, carry.NewAttribution(in.Redactor))
		if err := in.rescan(ctx, p); err != nil {
			return nil, err
		}
		if p.Tokens > 0 {
			o.Gone, o.Pruned = p.Gone, &window.Pruned{Results: len(p.Gone), Tokens: int64(p.Tokens), Line: p.Line}
		}
	}
	return window.NewContext(b, o), nil
}

// ResourcesOptions choose an entry, and at most one thing to add to the list.
type ResourcesOptions struct {
	At                     string
	Prompt, Changes, Diffs bool
	Tools                  []string // patterns, each of which must match a declared tool
}

// Resources lists the prompt and tools of one session.
func Resources(ctx context.Context, in *Input, o ResourcesOptions) (r window.ResourcesResult, err error) {
	active, err := in.branchAt(ctx, o.At)
	if err != nil {
		return r, err
	}
	if err := in.learnSecrets(ctx, in.Sessions); err != nil {
		return r, err
	}
	resources := window.NewResources(active)
	err = in.rescan(ctx, resources)
	switch r = resources.Result(); {
	case err != nil, in.TotalsOnly():
	case o.Prompt:
		r.Prompt = resources.Prompt()
	case o.Changes:
		r.Changes = resources.Changes(in.Redactor, o.Diffs)
	case o.Tools != nil:
		selector, err := tidy(record.Selector{Tools: o.Tools})
		if err != nil {
			return r, err
		}
		if !r.PromptRecorded {
			return r, notFound("%s: %s", r.File, window.PromptNotRecorded)
		}
		var declared []string
		for _, tool := range r.Tools {
			declared = append(declared, tool.Name)
		}
		only := calls.NewSelection(selector)
		only.Offer(r.OnDemand)
		r.Schemas = resources.Schemas(in.Redactor, only.Has)
		return r, in.refuseUnmatched(ctx, only, "declared tool", declared)
	}
	return r, err
}

// branchAt makes the first pass over one session. at names an entry, or is empty for the last.
func (in *Input) branchAt(ctx context.Context, at string) (*branch.Branch, error) {
	tree := &branch.Tree{At: at}
	if err := in.scan(ctx, work.Tree(tree)); err != nil {
		return nil, err
	}
	if at != "" {
		in.Scope += " · at " + at
	}
	chosen, err := tree.Branch()
	if err == nil {
		return chosen, nil
	}
	err = fmt.Errorf("%s: --at %s: %w", in.Sessions[0].File, at, err)
	if errors.Is(err, branch.ErrAmbiguousEntry) {
		return nil, AmbiguousError{err}
	}
	return nil, notFound("%v", err)
}

// activeBranch is the first pass over one session, for a caller that reports
// warnings from its second.
func (in *Input) activeBranch(ctx context.Context) (*branch.Branch, error) {
	tree := new(branch.Tree)
	if err := in.rescan(ctx, work.Tree(tree)); err != nil {
		return nil, err
	}
	return tree.Branch()
}
