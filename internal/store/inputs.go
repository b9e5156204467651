package store

import (
	"maps"
	"path/filepath"
	"slices"
)

// Inputs lists the files that no output may replace: every session that was
// looked at, chosen or not, the secrets file, and Pi's configuration.
func (s *Store) Inputs() []string {
	inputs := slices.AppendSeq(slices.Clone(s.inputs), maps.Keys(s.settings))
	for _, name := range slices.Concat(credentialFiles, []string{"settings.json", "models-store.json", "trust.json", contextConfigPath}) {
		inputs = append(inputs, filepath.Join(s.AgentDir, name), filepath.Join(s.Cwd, ".pi", name))
	}
	return inputs
}
