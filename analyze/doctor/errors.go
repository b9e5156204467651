package doctor

import (
	"regexp"

	"piscope/analyze/limits"
)

var limitAdvice = map[limits.Kind]string{
	limits.Plan:   "Wait for the allowance to reset, or change provider.",
	limits.Credit: "Check the account's balance and spending limit.",
	limits.Rate:   "If this recurs, check your rate limits.",
}

// errorAdvice has a pattern for each kind of provider error that is no limit. The first that matches wins,
// so words come before statuses: a provider may refuse a long prompt with any status.
var errorAdvice = []struct{ pattern, advice string }{
	{`too long|context.(length|window)|maximum context`, "If this recurs, compact sooner: the request did not fit the model's window."},
	{`authenticat|unauthorized|api.key|` + status + `40[13]\b`, "If this recurs, check your login or API key, and its access to the model."},
	{`timed out|timeout`, connectionAdvice},
	{`overloaded|capacity|` + status + `429\b`, statusAdvice},
	{`invalid.request|bad request|` + status + `4\d\d\b`, "The provider rejected the request itself. If this recurs, read errorMessage on this line."},
	{`unavailable|server.error|` + status + `5\d\d\b`, statusAdvice},
	{`connection|socket|network|fetch failed|terminated|econn`, connectionAdvice},
}

const (
	// status is what precedes an HTTP status, and not any other number.
	status           = `(^|(error|status|code|http)\W{1,3})`
	statusAdvice     = "If this recurs, check the provider's status."
	connectionAdvice = "If this recurs, check your connection and the provider's status."
)

// advice is the step that fits the error.
func (e providerError) advice() string {
	if e.limit != "" {
		return limitAdvice[e.limit]
	}
	for _, kind := range errorAdvice {
		if regexp.MustCompile("(?i)" + kind.pattern).MatchString(e.message) {
			return kind.advice
		}
	}
	return "If this recurs, read errorMessage on this line."
}
