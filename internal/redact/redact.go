// Package redact finds secrets in text and JSON and masks them.
package redact

import (
	"regexp"
	"strings"
	"sync"
)

// Mask is what a secret is replaced by.
const Mask = "[REDACTED]"

// Redactor masks secrets. A nil *Redactor applies the default policy.
type Redactor struct{ literals []string }

// New returns a Redactor that also masks the given literal values.
func New(literals ...string) *Redactor { return &Redactor{literals} }

var shapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:ghp_|sk-ant-)[\w-]{20,}|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*-----)?|(?i:(bearer |://\w+:|(?:secret|token|password|api_key|secret_key)\\?"?[=:] ?\\?["']?))\w{12,}`)
})

// String replaces each secret in s by Mask.
func (r *Redactor) String(s string) string {
	if r != nil {
		for _, l := range r.literals {
			s = strings.ReplaceAll(s, l, Mask)
		}
	}
	if len(s) < 20 {
		return s
	}
	return shapes().ReplaceAllString(s, "${1}"+Mask)
}

// JSON masks the secrets in a JSON value.
func (r *Redactor) JSON(raw []byte) []byte { return []byte(r.String(string(raw))) }

// Preview masks s, collapses white space and cuts the result to n runes.
func (r *Redactor) Preview(s string, n int) string {
	runes := []rune(strings.Join(strings.Fields(r.String(s)), " "))
	if n > 0 && len(runes) > n {
		return string(runes[:n-1]) + "…"
	}
	return string(runes)
}
