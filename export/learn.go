package export

import (
	"context"

	"piscope/analyze/secrets"
	"piscope/analyze/work"
)

// learn adds the secrets of the sessions to the redactor.
func (x *Exporter) learn(ctx context.Context) error {
	learner := secrets.NewLearner()
	_, err := x.scan(ctx, x.sessions, work.NewReader(learner))
	x.redactor, x.learned = learner.Teach(x.redactor)
	return err
}
