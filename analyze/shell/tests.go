package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
)

var (
	// failedTest is a line in which a test runner names a test, or a file of tests, that failed.
	failedTest = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:--- )?FAIL:?\s+\S|FAILED\s+[^\s(]|ERROR \S+\.py\b|ERROR: test|not ok \d|\(fail\) |[✕✖✗×✘●] +[^\s\d]|✘ +\d+ |` +
			`rspec \./|\d+\) (?:\[\w+\] › |test |[\w\\]+::\w)|Failed \S+ \[|\[ +FAILED +\] \D|\[ERROR\] +\w+\.\w+:\d|(?:test \S+ \.\.\.|\S+ > .*|\S+::\S+) FAILED)`)
	})
	// failedCount is a line in which one says only how many did.
	failedCount = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b[1-9]\d* (?:tests? )?(?:fail|failed|failing|failures?)(?:$|[,;.|]| [|(]| in \d)|^[#ℹ] fail [1-9]|\bfailures[=:] ?[1-9]|^error: test failed`)
	})
	// runDetail is what differs between two runs of one test: its time, and its number in the run.
	runDetail = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\s+[(\[]?[\d.]+ ?m?s[)\]]?$|\s+\[ *\d+%\]$|\b\d+ - |^\d+\) `)
	})
)

// longestTestLine is in bytes.
const longestTestLine = 400

// NamesTest reports whether a test runner names a failed test in the line.
func NamesTest(line string) bool { return failedTest().MatchString(line) }

// FailedTests returns the first line of output that names a failed test, and a hash of all that
// do, in any order. Runs in which other tests fail are other failures, however alike they end.
func FailedTests(output string) (first string, hash uint64) {
	var tests []string
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(WithoutEscapes(line)); len(line) <= longestTestLine && NamesTest(line) {
			if tests = append(tests, runDetail().ReplaceAllString(line, "")); first == "" {
				first = line
			}
		}
	}
	if first == "" {
		return "", 0
	}
	slices.Sort(tests)
	return first, xxh3.HashString(strings.Join(slices.Compact(tests), "\n"))
}

// CountsFailed reports whether a test runner says in the line how many tests failed.
func CountsFailed(line string) bool { return failedCount().MatchString(line) }

// Pattern is a line of an error without what differs between runs.
func Pattern(line string) string {
	if NamesTest(line) { // its name is the point
		return strings.TrimSpace(runDetail().ReplaceAllString(line, ""))
	}
	return Normalise(line)
}
