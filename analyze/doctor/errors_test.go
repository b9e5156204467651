package doctor_test

import (
	"strings"
	"testing"

	st "piscope/internal/sessiontest"
)

func TestAdviceFitsTheError(t *testing.T) {
	for message, want := range map[string]string{
		`400 {"message":"messages.429: unexpected tool_use_id"}`: "rejected the request",
		"400 prompt is too long: 201000 tokens":                  "compact sooner",
		"429 status code (no body)":                              "rate limits",
		"429 You exceeded your current quota":                    "balance",
		"429 The engine is overloaded":                           "check the provider's status",
		"429 Weekly limit reached":                               "allowance",
		"Error: 401 no":                                          "login",
		"529 Overloaded":                                         "check the provider's status",
		"WebSocket error":                                        "connection",
		"stopped after 500 tokens":                               "recurs, read errorMessage",
	} {
		s := asked("s")
		s.Reply(st.Reply{Stop: "error", Error: message})
		s.Reply(st.Reply{Text: "ok"})
		got := string(st.JSON(findings(diagnose(t, 0, s), "provider")))
		if !strings.Contains(got, want) || want != "rate limits" && strings.Contains(got, "rate limits") {
			t.Errorf("%s: got %s, want %q", message, got, want)
		}
	}
}
