package analyze

// Evidence is the file that retros --output saves. Released versions must stay
// readable: add keys freely, but raise the version to change one.
type Evidence struct {
	Version  int             `json:"version"`
	Filters  EvidenceFilters `json:"filters"`
	Created  int64           `json:"created"`
	Caveat   string          `json:"caveat"`
	Coverage RetroCoverage   `json:"coverage"`
	Records  []RetroRecord   `json:"records"`
}

// EvidenceFilters are the flags as given, and where relative paths start.
type EvidenceFilters struct {
	Directory string   `json:"directory"`
	Workspace string   `json:"workspace" null:"zero"`
	Since     string   `json:"since" null:"zero"`
	Until     string   `json:"until" null:"zero"`
	Source    *string  `json:"source"`
	Status    *string  `json:"status"`
	Search    string   `json:"search" null:"zero"`
	Refs      []string `json:"refs"`
}
