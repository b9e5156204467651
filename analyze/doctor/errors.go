package doctor

import "regexp"

// errorAdvice has a pattern for each kind of provider error. The first that matches wins, so words come before statuses:
// a provider may refuse a long prompt, or an empty account, with any status.
var errorAdvice = []struct{ pattern, advice string }{
	{`too long|context.(length|window)|maximum context`, "If this recurs, compact sooner: the request did not fit the model's window."},
	{`quota|credit|billing|usage limit`, "If this recurs, check your plan's quota and balance."},
	{`rate.?limit|too many requests|` + status + `429\b`, "If this recurs, check your rate limits."},
	{`authenticat|unauthorized|api.key|` + status + `40[13]\b`, "If this recurs, check your login or API key, and its access to the model."},
	{`timed out|timeout`, connectionAdvice},
	{`invalid.request|bad request|` + status + `4\d\d\b`, "The provider rejected the request itself. If this recurs, read errorMessage on this line."},
	{`overloaded|unavailable|server.error|` + status + `5\d\d\b`, "If this recurs, check the provider's status."},
	{`connection|socket|network|fetch failed|terminated|econn`, connectionAdvice},
}

const (
	// status is what precedes an HTTP status, and not any other number.
	status           = `(^|(error|status|code|http)\W{1,3})`
	connectionAdvice = "If this recurs, check your connection and the provider's status."
)

// adviceOnError is the step that fits a provider's error message.
func adviceOnError(message string) string {
	for _, kind := range errorAdvice {
		if regexp.MustCompile("(?i)" + kind.pattern).MatchString(message) {
			return kind.advice
		}
	}
	return "If this recurs, read errorMessage on this line."
}
