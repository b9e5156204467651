package whatif

import (
	"maps"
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
	if tape.reach.spares(&t.Change) {
		return
	}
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
	gone := serverKeys(servers)
	stays := func(server string) bool { return !gone[calls.ServerKey(server)] }
	goneTools := make(map[string]bool)
	removed := make(map[*declared]float64)
	for _, d := range h.prompts {
		none := !slices.ContainsFunc(d.offered, stays)
		for _, tool := range d.tools {
			leaves, known := goneTools[tool.name]
			if !known {
				leaves = slices.ContainsFunc(h.Names.ServersOf(tool.name), func(key string) bool { return gone[key] })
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

// removable holds the ServerKey of each server that takes tokens with it when it alone is left out.
func (h *History) removable() map[string]bool {
	keys, seen := make(map[string]bool), make(map[string]bool)
	for _, d := range h.prompts {
		if offered := serverKeys(d.offered); len(d.tools) == 0 && len(offered) == 1 {
			maps.Copy(keys, offered)
		}
		for _, tool := range d.tools {
			if !seen[tool.name] {
				seen[tool.name] = true
				maps.Copy(keys, serverKeys(h.Names.ServersOf(tool.name)))
			}
		}
	}
	return keys
}

func serverKeys(servers []string) map[string]bool {
	keys := make(map[string]bool, len(servers))
	for _, server := range servers {
		keys[calls.ServerKey(server)] = true
	}
	return keys
}
