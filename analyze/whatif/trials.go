package whatif

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"piscope/analyze/calls"
)

// tapesPerTask does not depend on the number of cores, so that neither do the sums.
const tapesPerTask = 64

// try replays each change over every tape, and remembers the outcomes.
func (h *History) try(changes ...Change) {
	var trials []trial
	for _, c := range changes {
		if h.outcomes[c.key()] != nil {
			continue
		}
		h.outcomes[c.key()] = new(outcome)
		t := trial{Change: c, removed: h.removedBy(c.Without)}
		if c.Model != "" {
			t.target = h.model(c.Model)
		}
		if !c.Empty() {
			trials = append(trials, t)
		}
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var tasks [][]trial
	for tapes := range slices.Chunk(h.tapes, tapesPerTask) {
		own := slices.Clone(trials)
		tasks = append(tasks, own)
		group.Go(func() error {
			for _, tape := range tapes { // every trial of one tape, while it is in the processor's cache
				for i := range own {
					own[i].run(tape)
				}
			}
			return nil
		})
	}
	_ = group.Wait() // a replay cannot fail
	for _, task := range tasks {
		for i := range task {
			h.outcomes[task[i].key()].merge(&task[i].out)
		}
	}
}

func (t *trial) run(tape *tape) {
	before := t.out.gain()
	r := replay{tape: tape, trial: t}
	r.run()
	if saved := t.out.gain() - before; saved > t.out.bestSaving {
		t.out.best, t.out.bestSaving = tape.session, saved
	}
}

func (h *History) outcome(c Change) *outcome {
	h.try(c)
	return h.outcomes[c.key()]
}

// removedBy is the tokens that leave each prompt with these servers.
func (h *History) removedBy(servers []string) map[*declared]float64 {
	if len(servers) == 0 {
		return nil
	}
	stays := func(server string) bool {
		return !slices.ContainsFunc(servers, func(s string) bool { return calls.SameServer(s, server) })
	}
	goneTools := make(map[string]bool)
	removed := make(map[*declared]float64)
	for _, d := range h.prompts {
		none := !slices.ContainsFunc(d.offered, stays)
		for _, tool := range d.tools {
			leaves, known := goneTools[tool.name]
			if !known {
				leaves = slices.ContainsFunc(servers, func(s string) bool { return h.Names.Serves(s, tool.name) })
				goneTools[tool.name] = leaves
			}
			if leaves {
				removed[d] += tool.tokens
			}
			none = none && leaves
		}
		if none {
			removed[d] += d.shared
		}
	}
	return removed
}
