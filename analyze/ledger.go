package analyze

import "piscope/internal/record"

// A Ledger explains a total: it is Recorded − Copies + Delegated.
type Ledger struct {
	// Recorded is the sum of Pi's own figure for each file.
	Recorded Spend `json:"recorded"`
	// Copies is what Recorded holds more than once.
	Copies Spend `json:"copies"`
	// Delegated is what Pi's figure leaves out.
	Delegated Spend `json:"delegated"`
}

// RequestCounts counts requests, and apart from them the attempts that failed with no tokens.
type RequestCounts struct {
	Requests       int64 `json:"requests"`
	FailedRequests int64 `json:"failedRequests"`
}

// A Total is spend with each request counted once, and how it was reached.
type Total struct {
	Spend
	RequestCounts
	Estimate Estimate `json:"estimate"`
	Ledger   Ledger   `json:"ledger"`
	// Uncounted is usage seen in a place that no rule covers. It is in no total.
	Uncounted Spend `json:"uncounted"`
	// FirstUncounted is the first entry with any.
	FirstUncounted record.Position `json:"-"`
}
