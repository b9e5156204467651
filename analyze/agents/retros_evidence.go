package agents

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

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

// ParseEvidence reads the reports of an Evidence file, ours or that of SuPi's collector.
func ParseEvidence(data []byte) ([]RetroRecord, RetroCoverage, error) {
	var saved struct {
		Coverage RetroCoverage `json:"coverage"`
		Records  []struct {
			RetroRecord
			Timestamp float64 `json:"timestamp"` // the collector keeps a fraction
		} `json:"records"`
	}
	if err := json.Unmarshal(data, &saved); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("%s cannot be a %s", strings.ReplaceAll(wrong.Field, "RetroRecord.", ""), wrong.Value)
		}
		return nil, saved.Coverage, err
	}
	records := make([]RetroRecord, len(saved.Records))
	for i, r := range saved.Records {
		if r.Ref == "" {
			return nil, saved.Coverage, fmt.Errorf("record %d has no ref", i+1)
		}
		records[i] = r.RetroRecord
		records[i].Timestamp = int64(r.Timestamp)
	}
	return records, saved.Coverage, nil
}
