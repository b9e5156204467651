package whatif

import (
	"maps"
	"slices"

	"piscope/analyze/calls"
	"piscope/internal/record"
)

func (h *History) config(workspace string) record.Config {
	if h.options.Config == nil {
		return record.Config{}
	}
	return h.options.Config(workspace)
}

// workspaces lists those of the replayed sessions.
func (h *History) workspaces() []string {
	seen := make(map[string]bool)
	for _, t := range h.tapes {
		seen[t.session.Cwd] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

// A serverEntry is where a server is configured, and whether the adapter reads it there.
type serverEntry struct {
	record.ServerEntry
	adapter bool
}

// serverEntries lists those in force in any workspace. Tools' names do not keep a server's spelling.
func (h *History) serverEntries(name string) (entries []serverEntry) {
	for _, workspace := range h.workspaces() {
		config := h.config(workspace)
		for _, server := range config.Servers {
			if e := (serverEntry{server, config.Adapter}); calls.SameServer(name, server.Name) && !slices.Contains(entries, e) {
				entries = append(entries, e)
			}
		}
	}
	return entries
}

// ServerOff reports whether a server is configured, and is off wherever it is.
func (h *History) ServerOff(name string) bool {
	entries := h.serverEntries(name)
	return len(entries) > 0 && !slices.ContainsFunc(entries, func(e serverEntry) bool { return !e.Off })
}

// ServerName spells a server as its configuration does, if any has it.
func (h *History) ServerName(name string) string {
	if entries := h.serverEntries(name); len(entries) > 0 {
		return entries[0].Name
	}
	return name
}

func (h *History) modelsUnder(c Change) []*model {
	if c.Model != "" {
		return []*model{h.model(c.Model)}
	}
	return h.usedModels()
}
