package record

// GoldenFormat and GoldenVersion mark a golden file. Every later release has to
// read this version.
const (
	GoldenFormat  = "piscope/golden"
	GoldenVersion = 1
)

// A Golden is a stored snapshot of a run: figures by part and name, null where unknown.
type Golden struct {
	Format  string                         `json:"format"`
	Version int                            `json:"version"`
	Parts   map[string]map[string]*float64 `json:"parts"`
}
