package limits

import "testing"

func TestAccountIDs(t *testing.T) {
	for message, want := range map[string]string{
		"Limit reached in organization org-Xy12AbCdEfGhIjKlMnOp on tokens": "Limit reached in organization [account] on tokens",
		"Quota of ann@example.com is spent":                                "Quota of [account] is spent",
		"for consumer 'project_number:123456789012'":                       "for consumer 'project_number:[account]'",
		"Account 0b9e2c1a-1111-4222-8333-444455556666 has no credit":       "Account [account] has no credit",
		"Your user-level limit of 2000000 tokens resets 2026-07-14 20:01":  "Your user-level limit of 2000000 tokens resets 2026-07-14 20:01",
	} {
		if got := withoutAccounts(message); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
