package whatif

import (
	"fmt"
	"maps"
	"slices"
)

// The thresholds that the search tries, in tokens, highest first. Below the least, no
// assumption about the agent's work deserves belief.
var thresholds = []int64{400_000, 250_000, 150_000, 110_000, 80_000, 60_000}

const (
	// keptShare is how much of a model's best saving its threshold must keep. The rest
	// takes most of the compactions.
	keptShare = 0.6
	// leastForCompacting is the share of a model's spend that is worth the risk of a summary.
	leastForCompacting = 0.03
)

// tries reports whether a threshold is one that the model has passed, and below that in force.
func (u *modelUse) tries(tokens int64) bool { return float64(tokens) < min(u.largest, u.inForce) }

// compactingAt gives a threshold to each of the models that tries it.
func compactingAt(tokens int64, models []*modelUse) Change {
	c := Change{CompactModelAt: make(map[string]int64)}
	for _, u := range models {
		if u.tries(tokens) {
			c.CompactModelAt[u.key] = tokens
		}
	}
	return c
}

// chooseThresholds gives each model in recent use the highest threshold that keeps most of its
// best saving, if that pays. unknown holds those of the models whose window is not known.
func (h *History) chooseThresholds() (chosen, unknown map[string]int64) {
	models := h.recent().models
	chosen, unknown = h.chooseAmong(models)
	// Models that share a session share its compactions, so those that get a threshold are tried again without the rest.
	chosen, _ = h.chooseAmong(among(models, chosen))
	return chosen, unknown
}

// among is the models that have a threshold.
func among(models []*modelUse, chosen map[string]int64) []*modelUse {
	return slices.DeleteFunc(slices.Clone(models), func(u *modelUse) bool { return chosen[u.key] == 0 })
}

// chooseAmong gets every model's figure from one trial of each threshold.
func (h *History) chooseAmong(models []*modelUse) (chosen, unknown map[string]int64) {
	// Work from before today's settings must not show a saving that the user already has.
	today := Change{CompactModelAt: make(map[string]int64)}
	for _, u := range models {
		if u.inForce > 0 && u.inForce < min(u.recorded, u.largest) {
			today.CompactModelAt[u.key] = int64(u.inForce)
		}
	}
	trials := make([]Change, len(thresholds))
	for i, tokens := range thresholds {
		trials[i] = compactingAt(tokens, models)
	}
	h.tryRecent(append(trials, today)...)

	chosen, unknown = make(map[string]int64), make(map[string]int64)
	for _, u := range models {
		own := func(m *model) bool { return m == u.model }
		merits := make([]float64, len(thresholds))
		for i, tokens := range thresholds {
			if u.tries(tokens) {
				merits[i] = h.merit(trials[i], own)
			}
		}
		enough, had := keptShare*slices.Max(merits), max(h.merit(today, own), 0)
		at := slices.IndexFunc(merits, func(merit float64) bool { return merit >= enough })
		switch {
		case had >= enough, merits[at]-had < max(h.worthwhile(), leastForCompacting*u.spend.worth(h.recent().measure)):
		case u.Window == 0:
			unknown[u.key] = thresholds[at]
		default:
			chosen[u.key] = thresholds[at]
		}
	}
	return chosen, unknown
}

func unknownWindowNote(model string) string {
	return fmt.Sprintf("Compacting %s sooner may pay, but its window is not known. Give it a contextWindow in models.json to get a plan.", model)
}

// A Point is what one threshold alone would have done in the recent period.
type Point struct {
	CompactAt int64 `json:"compactAt"`
	// Args are the flags that replay it.
	Args []string `json:"args"`
	// Planned lists the models to which the first plan gives this threshold.
	Planned []string `json:"planned"`
	Effect
}

// curve tries every threshold on the models that a plan compacts.
func (h *History) curve(plan Change) (points []Point) {
	models := among(h.recent().models, plan.CompactModelAt)
	var trials []Change
	for _, tokens := range thresholds {
		if c := compactingAt(tokens, models); c.Compacts() {
			planned := slices.DeleteFunc(slices.Sorted(maps.Keys(c.CompactModelAt)), func(key string) bool { return plan.Threshold(key) != tokens })
			trials, points = append(trials, c), append(points, Point{CompactAt: tokens, Args: c.Args(), Planned: planned})
		}
	}
	h.tryRecent(trials...)
	for i, c := range trials {
		points[i].Effect = h.recentEffect(c)
	}
	return points
}
