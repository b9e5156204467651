package whatif

import (
	"maps"
	"slices"
	"sync"

	"piscope/analyze/calls"
	"piscope/internal/crash"
)

// tapesPerTask does not depend on the number of cores, so that neither do the sums.
const tapesPerTask = 64

// A task is some tapes, and what each change that has been tried makes of them.
type task struct {
	tapes    []*tape
	outcomes map[trialKey]*outcome
}

// keep adds a tape to the last task.
func (h *History) keep(t *tape) {
	if len(h.tapes)%tapesPerTask == 0 {
		h.tasks = append(h.tasks, &task{outcomes: make(map[trialKey]*outcome)})
	}
	last := h.tasks[len(h.tasks)-1]
	h.tapes, last.tapes = append(h.tapes, t), append(last.tapes, t)
}

func (h *History) trialsOf(with caution, changes []Change) (trials []trial) {
	for _, c := range changes {
		t := trial{Change: c, key: trialKey{c.key(), with}, caution: with, measure: h.measure(), removed: h.removedBy(c.Without)}
		if c.Model != "" {
			t.target = h.model(c.Model)
		}
		trials = append(trials, t)
	}
	return trials
}

// run replays the trials that the task has not had.
func (t *task) run(trials []trial) {
	var own []*trial
	for _, next := range trials {
		if t.outcomes[next.key] == nil {
			own, t.outcomes[next.key] = append(own, &next), &next.out
		}
	}
	for _, tape := range t.tapes { // every trial of one tape, while it is in the processor's cache
		for _, trial := range own {
			trial.run(tape)
		}
	}
}

// try replays each change over every tape, and remembers the outcomes.
func (h *History) try(changes ...Change) { h.tryWith(caution{}, changes) }

func (h *History) tryWith(with caution, changes []Change) {
	trials := h.trialsOf(with, slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return h.outcomes[trialKey{c.key(), with}] != nil }))
	if len(trials) == 0 {
		return
	}
	var running sync.WaitGroup
	for _, task := range h.tasks {
		running.Go(func() {
			defer crash.Guard()
			task.run(trials)
		})
	}
	running.Wait()
	for i := range trials {
		sum := new(outcome)
		for _, task := range h.tasks {
			sum.merge(task.outcomes[trials[i].key])
		}
		h.outcomes[trials[i].key] = sum
	}
}

func (t *trial) run(tape *tape) {
	if tape.reach.latest < t.since || tape.reach.spares(&t.Change) {
		return
	}
	before := t.out.saved()
	r := replay{tape: tape, trial: t}
	r.run()
	r.closeShare(nil)
	own := t.out.saved()
	own.add(before, -1)
	if saved := own.worth(t.measure); saved > t.out.bestSaving {
		t.out.best, t.out.bestSaving = tape.session, saved
	}
}

func (h *History) outcome(c Change) *outcome {
	key := trialKey{change: c.key()}
	if h.outcomes[key] == nil {
		h.try(c)
	}
	return h.outcomes[key]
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
