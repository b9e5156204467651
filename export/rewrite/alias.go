package rewrite

import (
	"regexp"
	"slices"
	"strings"

	"piscope/internal/record"
)

var (
	// sessionStem matches the name that Pi gives a file, and so the folder of its sub-agents.
	sessionStem = regexp.MustCompile(`^\d{4}-\d\d-\d\dT[\d-]+Z_`)
	// generated matches the names that say nothing of the work: fixed words, ids and aliases.
	generated = regexp.MustCompile(`^(session|forks|tasks|run-\d+|__advisor|x[0-9a-f]{16}|[0-9a-f-]{8,}|\d*)$`)
	// awsAccount matches an ARN, such as a Bedrock model's name, up to the end of its account number.
	awsAccount = regexp.MustCompile(`(arn:aws[\w-]*:[\w-]+:[\w-]*:)\d{12}\b`)
)

// Alias is what metadata has for the name of a sub-agent's task, file or folder.
// A task and its file get the same one, so they still link.
func Alias(name string) string {
	stem, _, isFile := strings.Cut(name, ".jsonl")
	if sessionStem.MatchString(stem) || generated.MatchString(stem) {
		return name
	}
	alias := digest(stem)
	if strings.HasPrefix(stem, "__advisor.") {
		alias = "__advisor." + Alias(strings.TrimPrefix(stem, "__advisor."))
	}
	if isFile {
		alias += ".jsonl"
	}
	return alias
}

// AliasFrom is the index of the first part of a session file's path that is a
// sub-agent's by its place, or len(parts).
func AliasFrom(parts []string) int {
	if i := slices.IndexFunc(parts, sessionStem.MatchString); i >= 0 {
		return i
	}
	if n := len(parts); strings.HasPrefix(parts[n-1], "session.jsonl") {
		return max(n-3, 0) // <run>/run-<n>/session.jsonl
	}
	return len(parts)
}

// linkPath is the end of a path that links one file to another, with aliases for
// the names of sub-agents. isRun says that the file is a sub-agent's wherever it lies.
func linkPath(file string, isRun bool) string {
	parts := strings.Split(record.SlashPath(file), "/")
	from := AliasFrom(parts)
	if from == len(parts) && !isRun {
		return parts[from-1]
	}
	parts = parts[min(from, len(parts)-1):]
	for i, part := range parts {
		parts[i] = Alias(part)
	}
	return strings.Join(parts, "/")
}

func withoutAccount(s string) string {
	if !strings.Contains(s, "arn:") {
		return s
	}
	return awsAccount.ReplaceAllString(s, "${1}000000000000")
}
