package shell

import (
	"regexp"
	"strings"
	"sync"
)

// A sense is what a line says of the run that printed it.
type sense uint8

const (
	silent sense = iota
	// green is a summary of success.
	green
	// loose is an error in a form that any program may print, also one that goes on to succeed.
	loose
	// fault is a tool's report of one fault, in that tool's own form.
	fault
	// failedCase names a test that failed.
	failedCase
	// red is a summary of failure, which does not say why.
	red
)

// A sign is a form of line. Its pattern is tried only on lines that hold one of its cues.
type sign struct {
	sense   sense
	kind    Kind   // of the checks that print it, or empty for any
	cues    string // separated by |, and two bytes long at least
	pattern string // matched from the start of the trimmed line
}

const (
	some  = `[1-9]\d*`
	place = `\S+?[:(]\d+(?:[:,] ?\d+)*\)?`
)

// signs are in order of precedence.
var signs = []sign{
	// Counts of failed tests that follow their name.
	{red, Test, "Fail|FAIL|failed", `(?:# )?(?:Fail|FAIL|Failed): +` + some + `$|\[ FAIL ` + some + ` \||(?:\[info\] )?(?:Tests: succeeded|Passed:) .*[Ff]ailed:? ` + some},
	{green, Test, "Fail|FAIL|failed", `(?:# )?(?:Fail|FAIL): +0$|\[ FAIL 0 \||(?:\[info\] )?(?:Tests: succeeded|Passed:) .*[Ff]ailed:? 0`},

	// Lines that only look like failures.
	{silent, "", "# TODO|# SKIP|● Console|(ignored)|pip's dep|xpected error|as expected|orrectly", `not ok.*# (?:TODO|SKIP)|● Console|g?make.*\(ignored\)$|ERROR: pip's dep|(?i:(?:got |caught )?expected error)|.*(?:\(as expected\)|as expected:)|(?i:correctly )`},
	{silent, "", "rror|ailed|ERROR|FAIL", `(?i:.*(?:broken ?pipe|EPIPE)|(?:[\w ]+ )?(?:error|failed|fail): +(?:[\d.e-]+%?|<nil>|nil|null|none|undefined|false|\[\])$)|\S+_test\.go:\d+: `},

	// Test runners.
	{failedCase, Test, "FAIL", `--- FAIL: |FAIL +(?:\|?[\w-]+\|? +)?\S+\.(?:[cm]?[jt]sx?|vue)\b|FAILED \S+(?:::|\.py)|FAIL: \w+ \(|FAIL +\[ *[\d.]+s\]|\[ +FAILED +\] \w+[./]|(?:test \S+ \.\.\.|\S+ > .*|\S+::\S+) FAILED|.* \*\*\* FAILED \*\*\*$|.*<<< FAILURE!$|FAIL +Tests\\`},
	{failedCase, Test, "ERROR|rspec ./|Failed |' failed|(fail) |) test ", `ERROR \S+\.py(?:::| - |$)|ERROR: test\w* \(|rspec \./|Failed \S+ \[|Test [Cc]ase '.*' failed|\(fail\) |\d+\) test .*\(\S+\)$`},
	{fault, Test, "not ok |✕ |✖ |✗ |× |✘ |● |[E]", `not ok \d|[✕✖✗×✘] +[^\s\d].*\d ?m?s\)?$|✘ +\d+ |● .* › |● Test suite failed|\d\d:\d\d \+\d+.* \[E\]$`},
	{red, Test, "FAIL|DATA RACE|\"fail\"", `=+ FAILURES =+|\w+: FAIL code \d|WARNING: DATA RACE|\{"Time":.*"Action":"fail"|FAIL(?:\t|$)|FAILED (?:\((?:failures|errors)=|\| )|test result: FAILED|FAILURES!|\*\* TEST FAILED|\[ +FAILED +\] \d|Test suite \S+ FAIL|Result: FAIL|\*\*\* \d+ TESTS? FAILED`},
	{red, Test, " fail", `[=\s]*(?:(?:Tests?|Test Files|Test Suites|Results?|Summary|Total):? +(?:\[.*\] )?(?:\d+ tests run: )?)?(?:\d+ \w+(?:,| \|) )*` + some + ` (?:tests? )?fail(?:ed|ing|ures?)?(?:$|[,;.]| [|(]| in \d)|` +
		`[#ℹ] fail ` + some + `|(?:Executed )?(?:\d+ \w+,? )+(?:with )?` + some + ` fail(?:ures?|ed)\b|\d+% tests passed, ` + some + `|.*Some tests failed\.$|` + some + ` out of \d+ tests failed|✘ Test run .*failed|Executed \d+ .* and ` + some + ` fail`},
	{red, Test, " error|Fail|ERRORS!|Errors", `[=\s]*(?:\d+ \w+, )*` + some + ` errors? in [\d.]+s|\d+ (?:runs|examples), .*\b` + some + ` errors?|(?:\[\w+\] +)?Tests(?: run)?: \d+,.*(?:Failures|Errors): ` + some + `|Failed! +- |Test Run Failed|ERRORS!|Errors +` + some + ` errors?$`},
	{green, Test, "ok |ok\t|PASS|OK|Passed!|SUCCEEDED|result: ok", `ok +\t|ok\s+\S+\s+(?:[\d.]+s|\(cached\))|ok \| \d+ passed|PASS$|OK(?:$| \((?:\d+ test|skipped|expected))|test result: ok|Passed! +- |\[ +PASSED +\]|\*\* TEST SUCCEEDED`},
	{green, Test, " pass|fail 0|0 fail|Failures: 0", `[=\s]*(?:(?:Tests?|Test Files|Test Suites):? +)?(?:\d+ \w+(?:,| \|) )*` + some + ` (?:tests? )?pass(?:ed|ing)?\b|[#ℹ] fail 0|0 fail$|(?:Executed )?(?:\d+ \w+,? )+(?:with )?0 failures|100% tests passed|.*All (?:\d+ )?tests passed|(?:\[\w+\] +)?Tests run: \d+, Failures: 0`},

	// Compilers and type checkers.
	{green, Lint, " 0 remaining", `Found \d+ errors? \(\d+ fixed, 0 remaining`},
	{fault, Types, "error TS|error ts(|[ERROR]|Type error: | - error: |: error: ", `(?:\S.*(?:\): | - ))?error (?:TS\d+|ts\(\d+\)):|TS\d+ \[ERROR\]|Type error: |\S+\.pyi?:\d+(?::\d+)?(?::| -) error: `},
	{red, Types, " error|Found ", `Found ` + some + ` (?:errors?|diagnostics?)\b|` + some + ` errors?, \d+ warnings?|- ` + some + ` errors?$|svelte-check found ` + some + ` error|\[ERROR\] Found \d`},
	{fault, Build, "error", place + `:? (?:fatal )?error\b ?(?:[A-Z]+\d+)?:|error(?:\[[\w-]+\]| [A-Z]+\d+):|\S+ ?: (?:fatal )?error [A-Z]+\d+:|\[error\] (?:-- .*)?\S+:\d+|error [•-] .* [•-] |(?:clang|gcc|g\+\+|cc1|cc1plus|cc|c\+\+|xcodebuild): (?:fatal )?error: `},
	{fault, Build, ".go:|e: |ERROR|undefined ref|Undefined sym|CMake Error|Module not found|** (|Error: |No rule to", `(?:vet: )?\S+\.go:\d+:\d+: |e: (?:file:)?/\S+\.kts?:|\[ERROR\] \S+:\[\d+,\d+\]|[✘X] \[ERROR\] |ERROR in \S|` + place + `: (?:ERROR|Error): |.*: undefined reference to |Undefined symbols for |CMake Error|Module not found: |\*\* \(\w+(?:\.\w+)*\) |g?make.*No rule to make`},
	{red, Build, "FAIL|ERROR", `(?:\[\w+\] |\*\* )?BUILD FAIL(?:ED|URE)|Build FAILED|FAILURE: Build |FAILED: (?:\S+\.o|Build did NOT)|> Task \S+ FAILED|\[ERROR\] (?:Failed to execute goal|COMPILATION ERROR)|ERROR: failed to (?:solve|build)`},
	{red, Build, "rror|ailed|build stopped|incomplete", `error: could not compile|error: aborting due|error during build|(?:[x✗>] )?Build (?:failed|error occurred)|Failed to compile|webpack .*compiled with ` + some + ` error|` + some + ` Error\(s\)|(?:\d+ warnings? and )?` + some + ` errors?(?: generated\.)?$|ninja: build stopped|collect2: error|== Compilation error|\[error\] (?:\(.*\) |Total time|Failed tests)|The following build commands failed|-- Configuring incomplete|Build Summary: .* failed`},
	{green, Build, "SUCCE|ucce|built in|Finished |Complete!|Build complete|Output written", `(?:\[\w+\] |\*\* )?BUILD SUCCE|Build (?:succeeded|complete)|(?:✓ )?(?:[Cc]ompiled successfully|built in)|webpack .*compiled successfully|Finished .*target|\[success\]|.*\[build\] Complete!|Output written on `},
	{green, Types, "Success: no|0 errors|No errors", `Success: no issues|(?:Found |- )?0 errors|\[OK\] No errors`},

	// Linters. Warnings alone are no failure.
	{fault, Lint, " error  |.py:|.rb:|(error)", `\d+:\d+ +error  |\S+\.py:\d+:\d+: [A-Z]+\d+:? |\S+\.rb:\d+:\d+: [CWEF]: |.*\^-*\^? SC\d+ \(error\)`},
	{red, Lint, " problem| offense| issue|Some errors|reformat|Diff in|.Failed| error", `✖ \d+ problems? \(` + some + ` error|\d+ files? inspected, ` + some + ` offenses? detected(?:$|, \d+ offenses? autocorrectable)|` + some + ` issues?:$|\[warn\] Code style issues|× Some errors were|Would reformat|\d+ files? would be reformatted|Diff in \S+|.*\.{5}Failed$|Found \d+ warnings? and ` + some + ` error`},
	{green, Lint, "All checks|0 issues|no offenses|No issues|All matched|No fixes|(0 errors", `All checks passed|0 issues|.*no offenses detected|No issues found|All matched files use|Checked \d+ files? .*No fixes|✖ \d+ problems? \(0 errors`},

	// Whatever runs the tools above.
	{red, "", "npm error|npm ERR!|ELIFECYCLE|ERR_PNPM|***|exit|ailed|ERROR|Node.js v|aborted!| 0/", `Node\.js v[\d.]+$|\S+ +: ok=\d.*(?:failed|unreachable)=[1-9]|(?i:done|passed|succeeded):? 0/[1-9]|npm (?:error|ERR!)|ELIFECYCLE|ERR_PNPM_|g?make(?:\[\d+\])?: \*\*\* |error Command failed|error: (?:script ".*" exited|[Rr]ecipe .* failed)|exit status ` + some + `$|husky - .*(?:failed|exited)|(?:\[\S+\] |mise )?ERROR +(?:task|run) failed|task: Failed to run|rake aborted!`},
	{fault, "", "CONFLICT (|rejected]|panic|Segmentation|core dumped|==ERROR|E: |No solution|Fatal error|Parse error|FAILED|ERROR|An error occ", `Hunk #\d+ FAILED|psql:\S+ ERROR: |ERROR \d+ \(\w+\)|An error occurred \(\w+\) when|CONFLICT \(|! \[(?:remote )?rejected\]|panic: |thread '.*' (?:\(\d+\) )?panicked at|(?:.*: line \d+: +\d+ )?(?:Segmentation fault|Aborted +\(core dumped)|==\d+==ERROR: |E: (?:Unable|Could not|Package|Failed)|× No solution found|(?:PHP )?(?:Fatal|Parse) error: .*(?: on line |\.php:)\d`},
	{loose, "", "rror|ERROR|xception|atal|FATAL", `(?:│ |Uncaught |Caused by: |Unhandled exception\. |Exception in thread ".*" |E +)?(?:[\w.]*(?:Error|Exception)(?: \[\w+\])?|error|ERROR|[Ff]atal(?: error)?|FATAL)(?::|$)|\w+ (?:error|ERROR): |\S+\.rb:\d+:in .*\([\w:]+\)$|Error (?:response from daemon|from server)|\S+: error: `},
	{loose, "", "ail|FAIL|denied|annot |ould not|nable to|an't open|.go:|no required", `(?:\[\d+/\d+\] .* )?(?:FAIL|FAILED|Failed)(?:: |$)|(?:× )?Failed to |(?:\w+ ){1,3}failed(?:: |!$)|\S+: Permission denied|Cannot (?:find module|connect to)|Could not (?:find|open|resolve|retrieve|connect)|Unable to |\S+: can't open file|no required module`},
	{green, "", "uccess|up to date|up-to-date|added |Done in|istening|ready in|ignoring", `\.\.\.ignoring$|Successfully |Everything up-to-date|added \d+ packages?|Done in \d|(?:Server )?[Ll]istening (?:on|at)|.* ready in \d`},
}

// A cue is a text that a line must hold for a sign to be tried.
type cue struct {
	text string
	sign uint8
}

// A signReader finds all cues in one pass over a line, which most lines then leave.
type signReader struct {
	starts   [1 << 16]uint8 // by a cue's first two bytes, its place in cues
	cues     [][]cue
	patterns []func() *regexp.Regexp
}

var loadSigns = sync.OnceValue(func() *signReader {
	r := &signReader{cues: [][]cue{nil}}
	for i, s := range signs {
		r.patterns = append(r.patterns, lazy(`^(?:`+s.pattern+`)`))
		for text := range strings.SplitSeq(s.cues, "|") {
			start := &r.starts[int(text[0])<<8|int(text[1])]
			if *start == 0 {
				*start, r.cues = uint8(len(r.cues)), append(r.cues, nil)
			}
			r.cues[*start] = append(r.cues[*start], cue{text, uint8(i)})
		}
	}
	return r
})

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// label is what a runner of several tasks, a container build or `grep -n` puts before each line.
var label = lazy(`^(?:\[[\w:@/.-]+\] |[\w@/.-]+[: ][\w:-]+: |#\d+ [\d.]+ |[\w-]+ +\| |\d+[:-]) *`)

// signOf is nil for a line that says nothing of success or failure.
func (r *signReader) signOf(line string) *sign {
	var cued uint64
	for i := 0; i+1 < len(line); i++ {
		if at := r.starts[int(line[i])<<8|int(line[i+1])]; at != 0 {
			for _, c := range r.cues[at] {
				if strings.HasPrefix(line[i:], c.text) {
					cued |= 1 << c.sign
				}
			}
		}
	}
	if cued == 0 {
		return nil
	}
	if s := r.match(line, cued); s != nil {
		return s
	}
	if n := len(label().FindString(line)); n > 0 {
		if s := r.match(line[n:], cued); s != nil && s.sense != loose { // a logger's label is as likely
			return s
		}
	}
	return nil
}

func (r *signReader) match(line string, cued uint64) *sign {
	for i := range signs {
		if cued&(1<<i) != 0 && r.patterns[i]().MatchString(line) {
			return &signs[i]
		}
	}
	return nil
}

// A mark is a line of output that has a sign.
type mark struct {
	*sign
	line string
	// after counts the lines that follow, without those that are indented or part of a stack trace.
	after int
}

// longestLine is in bytes. A longer one is data.
const longestLine = 2000

// marksIn reads each line of a text.
func marksIn(text string) (marks []mark) {
	reader, count := loadSigns(), 0
	for raw := range strings.Lines(text) {
		line := strings.TrimSpace(raw)
		if line = line[strings.LastIndexByte(line, '\r')+1:]; line == "" || len(line) > longestLine {
			continue
		}
		if raw[0] != ' ' && raw[0] != '\t' && len(line) > 1 && !hasAnyPrefix(line, "Node.js v", "hint: ", "note: ", "[Showing ") {
			count++
		}
		if s := reader.signOf(line); s != nil && s.sense != silent {
			marks = append(marks, mark{s, line, count})
		}
	}
	for i := range marks {
		marks[i].after = count - marks[i].after
	}
	return marks
}
