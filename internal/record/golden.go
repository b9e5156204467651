package record

// The marks of a golden file. Every later release has to read these versions. A file
// without wording or a selection has the first, which every release reads.
const (
	GoldenFormat    = "piscope/golden"
	GoldenOfFigures = 1
	// GoldenOfAnyPath added the selection, and wording in which every absolute path is <path>.
	GoldenOfAnyPath = 2
	// GoldenVersion has wording in which only a machine's paths are.
	GoldenVersion = 3
)

// A Golden is a stored snapshot of a run: figures by part and name, null where unknown.
type Golden struct {
	Format string `json:"format"`
	// Version is 1 for figures alone, 2 with a selection, and 3 with wording.
	Version int                            `json:"version"`
	Parts   map[string]map[string]*float64 `json:"parts"`
	// Selection is the tools that it holds, and nil for a whole run.
	Selection *Selector `json:"selection,omitempty"`
	// Wording is the lines of each prompt section and tool.
	Wording map[string][]string `json:"wording,omitempty"`
}

// A Selector chooses the tools that match any of Tools, and those of any of Servers.
// In both, * stands for any text.
type Selector struct {
	Tools   []string `json:"tools"`
	Servers []string `json:"servers"`
}

// Empty reports whether it makes no choice, so that everything counts.
func (s Selector) Empty() bool { return len(s.Tools)+len(s.Servers) == 0 }
