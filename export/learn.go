package export

import (
	"context"
	"slices"

	"piscope/analyze/secrets"
	"piscope/analyze/work"
)

// learn adds the secrets of the sessions and their forebears to the redactor.
func (x *Exporter) learn(ctx context.Context) error {
	learner, sessions := secrets.NewLearner(), x.sessions
	if x.env.Forebears != nil {
		sessions = slices.Concat(x.env.Forebears(ctx, sessions), sessions)
	}
	_, err := x.scan(ctx, sessions, work.NewReader(learner))
	x.redactor, x.learned = learner.Teach(x.redactor)
	return err
}
