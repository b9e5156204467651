package shell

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

// A sign is the forms of line that say one thing.
type sign struct {
	sense sense
	kind  Kind // of the checks that print it, or empty for any
	// forms are patterns, matched from the start of a trimmed line. Each must hold two bytes of literal text.
	// {some} is a number above 0, and {place} a file with a line and perhaps a column.
	forms []string
}

// signs are in order of precedence.
var signs = []sign{
	// Counts of failed tests that follow their name.
	{red, Test, []string{
		`(?:# )?(?:Fail|FAIL|Failed): +{some}$`, `\[ FAIL {some} \|`, `(?:\[info\] )?(?:Tests: succeeded|Passed:) .*[Ff]ailed:? {some}`,
	}},
	{red, Test, []string{
		`Test summary: .*failed: {some}`, `\d+ tests completed, {some} failed`, `✖ +{some} of \d+ failed`, `TOTAL: {some} FAILED`,
		`(?:\[doctest\] )?test cases: .*\| +{some} failed(?:$| \|)`, `No test files found, exiting with code 1`, `No tests found, exiting with code 1`,
	}},
	{green, Test, []string{`(?:# )?(?:Fail|FAIL): +0$`, `\[ FAIL 0 \|`, `(?:\[info\] )?(?:Tests: succeeded|Passed:) .*[Ff]ailed:? 0`}},

	// Lines that only look like failures.
	{silent, "", []string{
		`not ok.*# (?:TODO|SKIP)`, `● Console`, `g?make.*\(ignored\)$`, `ERROR: pip's dep`, `(?:(?:[Gg]ot|[Cc]aught) e|E)xpected error`,
		`.*as expected[):]`, `Correctly `,
	}},
	{silent, "", []string{
		`.*(?:BrokenPipe|[Bb]roken pipe|EPIPE)`,
		`(?:[\w ]+ )?(?:[Ee]rror|ERROR|[Ff]ailed|FAIL|FAILED): +(?:[\d.e-]+%?|<nil>|nil|null|[Nn]one|undefined|false|\[\])$`,
		`\S+_test\.go:\d+: `, `ERROR:[\w.]+:\S`,
	}},

	// Test runners.
	{failedCase, Test, []string{
		`--- FAIL: `, `FAIL +(?:\|?[\w-]+\|? +)?\S+\.(?:[cm]?[jt]sx?|vue)\b`, `FAILED \S+(?:::|\.py)`, `FAIL: \w+ \(`,
		`FAIL +\[ *[\d.]+s\]`, `\[ +FAILED +\] \w+[./]`, `(?:test \S+ \.\.\.|\S+ > .*|\S+::\S+) FAILED`, `.* \*\*\* FAILED \*\*\*$`,
		`.*<<< FAILURE!$`, `FAIL +Tests\\`,
	}},
	{failedCase, Test, []string{
		`ERROR \S+\.py(?:::| - |$)`, `ERROR: test\w* \(`, `rspec \./`, `Failed \S+ \[`, `Test [Cc]ase '.*' failed`, `\(fail\) `,
		`\d+\) test .*\(\S+\)$`, `\d+\) \S+Test::\w+`, `\S+#test_\S+ \[\S+\]:$`,
	}},
	{fault, Test, []string{
		`not ok \d`, `(?:✕ |✖ |✗ |× |✘ ) *[^\s\d].*\d ?m?s\)?$`, `✘ +\d+ `, `● .* › `, `● Test suite failed`, `\d\d:\d\d \+\d+.* \[E\]$`,
	}},
	{red, Test, []string{
		`=+ FAILURES =+`, `\w+: FAIL code \d`, `WARNING: DATA RACE`, `\{"Time":.*"Action":"fail"`, `FAIL(?:\t|$)`,
		`FAILED (?:\((?:failures|errors)=|\| )`, `test result: FAILED`, `FAILURES!`, `\*\* TEST FAILED`, `\[ +FAILED +\] \d`,
		`Test suite \S+ FAIL`, `Result: FAIL`, `\*\*\* \d+ TESTS? FAILED`,
	}},
	{red, Test, []string{
		`=+ ERRORS =+`, `[= ]*no tests ran in `, `The following tests FAILED`, `# Looks like you failed \d`,
		`\d+ success(?:es)? / (?:{some} failures?|\d+ failures? / {some} error)`,
	}},
	{red, Test, []string{
		`[=\s]*(?:(?:Tests?|Test Files|Test Suites|Results?|Summary|Total):? +(?:\[.*\] )?(?:\d+ tests run: )?)?(?:\d+ \w+(?:,| \|) )*{some} (?:tests? )?fail(?:ed|ing|ures?)?(?:$|[,;.]| [|(]| in \d)`,
		`[#ℹ] fail {some}`, `(?:Executed )?(?:\d+ \w+,? )+(?:with )?{some} fail(?:ures?|ed)\b`, `\d+% tests passed, {some}`,
		`.*Some tests failed\.$`, `{some} out of \d+ tests failed`, `✘ Test run .*failed`, `Executed \d+ .* and {some} fail`,
	}},
	{red, Test, []string{
		`[=\s]*(?:\d+ \w+, )*{some} errors? in [\d.]+s`, `\d+ (?:runs|examples), .*\b{some} errors?`,
		`(?:\[\w+\] +)?Tests(?: run)?: \d+,.*(?:Failures|Errors): {some}`, `Failed! +- `, `Test Run Failed`, `ERRORS!`,
		`Errors +{some} errors?$`,
	}},
	{green, Test, []string{
		`ok +\t`, `ok\s+\S+\s+(?:[\d.]+s|\(cached\))`, `ok \| \d+ passed`, `PASS$`, `OK(?:$| \((?:\d+ test|skipped|expected))`,
		`test result: ok`, `Passed! +- `, `\[ +PASSED +\]`, `\*\* TEST SUCCEEDED`, `\d+ success(?:es)? / 0 failures`,
		`Result: PASS$`,
	}},
	{green, Test, []string{
		`[=\s]*(?:(?:Tests?|Test Files|Test Suites):? +)?(?:\d+ \w+(?:,| \|) )*{some} (?:tests? )?pass(?:ed|ing)?\b`, `[#ℹ] fail 0`,
		`0 fail$`, `(?:Executed )?(?:\d+ \w+,? )+(?:with )?0 failures`, `100% tests passed`, `.*All (?:\d+ )?tests passed`,
		`(?:\[\w+\] +)?Tests run: \d+, Failures: 0`,
	}},

	// Compilers and type checkers.
	{green, Lint, []string{`Found \d+ errors? \(\d+ fixed, 0 remaining`}},
	{fault, Types, []string{
		`(?:[^(]+\(\d+,\d+\): |\S+ - |\S+\): )?error TS\d+:`, `\S+ - error ts\(\d+\):`, `TS\d+ \[ERROR\]`, `Type error: `,
		`\S+\.pyi?:\d+(?::\d+)?(?::| -) error: `,
	}},
	{red, Types, []string{
		`Found {some} (?:errors?|diagnostics?)\b`, `{some} errors?, \d+ warnings?`, `- {some} errors?$`,
		`svelte-check found {some} error`, `\[ERROR\] Found \d`,
	}},
	{fault, Build, []string{
		`{place}:? (?:fatal )?error\b ?(?:[A-Z]+\d+)?:`, `error(?:\[[\w-]+\]| [A-Z]+\d+):`, `\S+ ?: (?:fatal )?error [A-Z]+\d+:`,
		`\[error\] (?:-- .*)?\S+:\d+`, `error [•-] .* [•-] `, `(?:clang|gcc|g\+\+|cc1|cc1plus|cc|c\+\+|xcodebuild): (?:fatal )?error: `,
	}},
	{fault, Build, []string{
		`(?:vet: )?\S+\.go:\d+:\d+: `, `e: (?:file:)?/\S+\.kts?:`, `\[ERROR\] \S+:\[\d+,\d+\]`, `[✘X] \[ERROR\] `, `ERROR in \S`,
		`{place}: (?:ERROR|Error): `, `.*: undefined reference to `, `Undefined symbols for `, `CMake Error`, `Module not found: `,
		`\*\* \(\w+(?:\.\w+)*\) `, `g?make.*No rule to make`,
	}},
	{red, Build, []string{
		`(?:\[\w+\] |\*\* )?BUILD FAIL(?:ED|URE)`, `Build FAILED`, `FAILURE: Build `, `FAILED: (?:\S+\.o|Build did NOT)`,
		`> Task \S+ FAILED`, `\[ERROR\] (?:Failed to execute goal|COMPILATION ERROR)`, `ERROR: failed to (?:solve|build)`,
		`\[ERROR\] (?:Re-run Maven|.*\[Help \d\])`,
	}},
	{red, Build, []string{
		`error: could not compile`, `error: aborting due`, `error during build`, `(?:[x✗>] )?Build (?:failed|error occurred)`,
		`Failed to compile`, `webpack .*compiled with {some} error`, `{some} Error\(s\)`,
		`(?:\d+ warnings? and )?{some} errors?(?: generated\.)?$`, `ninja: build stopped`, `collect2: error`, `== Compilation error`,
		`\[error\] (?:\(.*\) |Total time|Failed tests)`, `The following build commands failed`, `-- Configuring incomplete`,
		`Build Summary: .* failed`,
	}},
	{green, Build, []string{
		`(?:\[\w+\] |\*\* )?BUILD SUCCE`, `Build (?:succeeded|complete)`, `(?:✓ )?(?:[Cc]ompiled successfully|built in)`,
		`webpack .*compiled successfully`, `Finished .*target`, `\[success\]`, `.*\[build\] Complete!`, `Output written on `,
	}},
	{green, Types, []string{`Success: no issues`, `(?:Found |- )?0 errors`, `\[OK\] No errors`}},

	// Linters. Warnings alone are no failure.
	{fault, Lint, []string{`\d+:\d+ +error  `, `\S+\.py:\d+:\d+: [A-Z]+\d+:? `, `\S+\.rb:\d+:\d+: [CWEF]: `, `.*\^-*\^? SC\d+ \(error\)`}},
	{fault, Lint, []string{`[A-Z]+\d{3,4} \[\*\] `, `F821 Undefined`, `invalid-syntax: `, `\[error\] \S+: \w*Error: `}},
	{red, Lint, []string{
		`✖ \d+ problems? \({some} error`, `\d+ files? inspected, {some} offenses? detected(?:$|, \d+ offenses? autocorrectable)`,
		`{some} issues?:$`, `\[warn\] Code style issues`, `× Some errors were`, `Would reformat`, `\d+ files? would be reformatted`,
		`Diff in \S+`, `.*\.{5}Failed$`, `Found \d+ warnings? and {some} error`, `--> \S+\.pyi?:\d+:\d+$`,
		`Total: \d+ warnings? / {some} error`,
	}},
	{green, Lint, []string{
		`All checks passed`, `0 issues`, `.*no offenses detected`, `No issues found`, `All matched files use`,
		`Checked \d+ files? .*No fixes`, `✖ \d+ problems? \(0 errors`,
	}},

	// Whatever runs the tools above.
	{fault, "", []string{`npm (?:error|ERR!) (?:enoent Could not|Missing script|404 Not Found|notarget No match|ERESOLVE (?:unable|could))`}},
	{red, "", []string{
		`Node\.js v[\d.]+$`, `\S+ +: ok=\d.*(?:failed|unreachable)=[1-9]`, `(?:DONE|Done|Passed|Succeeded):? 0/[1-9]`,
		`npm (?:error|ERR!)`, `ELIFECYCLE`, `ERR_PNPM_`, `g?make(?:\[\d+\])?: \*\*\* `, `error Command failed`,
		`error: (?:script ".*" exited|[Rr]ecipe .* failed)`, `exit status {some}$`, `husky - .*(?:failed|exited)`,
		`(?:\[\S+\] |mise )?ERROR +(?:task|run) failed`, `task: Failed to run`, `rake aborted!`,
	}},
	{fault, "", []string{
		`Hunk #\d+ FAILED`, `psql:\S+ ERROR: `, `ERROR \d+ \(\w+\)`, `An error occurred \(\w+\) when`, `CONFLICT \(`,
		`! \[(?:remote )?rejected\]`, `panic: `, `thread '.*' (?:\(\d+\) )?panicked at`,
		`(?:.*: line \d+: +\d+ )?(?:Segmentation fault|Aborted +\(core dumped)`, `==\d+==ERROR: `,
		`E: (?:Unable|Could not|Package|Failed)`, `× No solution found`, `(?:PHP )?(?:Fatal|Parse) error: .*(?: on line |\.php:)\d`,
	}},
	// Tools that could not start their work, and runtimes that gave up.
	{fault, "", []string{
		`\S*python[\d.]*: No module named`, `go: (?:go\.mod file not found|updates to go\.mod needed|cannot find main module)`,
		`.*: cannot find module providing`, `Your requirements could not be resolved`, `Job for \S+ failed`, `Can't locate \S+ in @INC`,
		`lua[\d.]*: \S+:\d+: `, `! (?:LaTeX Error|Undefined control sequence)`, `\[vite\]:? Rollup failed`,
		`\S+\.rb:\d+: syntax error`, `Global symbol ".*" requires`, `E +(?:ModuleNotFound|Import|Syntax)Error: `,
	}},
	{red, "", []string{
		`Execution failed for task `, `NX +(?:Running|Ran) target.* failed`, `Execution halted$`, `! +==> Fatal error`, `BEGIN failed--`,
		`\S+ had compilation errors`, `Execution of \S+ aborted due`, `thrown in \S+ on line \d`, `tar: (?:Exiting with failure|Error is not rec)`,
	}},
	{loose, "", []string{`ERROR  \S`, `throw (?:err;|new ERR_)`, `Error in \S.* : `, `× [A-Za-z]`, `merge: \S+ - not something`}},
	{loose, "", []string{`\S+\.(?:ba)?sh: line \d+: (?:syntax error|.*: (?:command not found|unbound variable|No such file|Permission denied))`}},
	{loose, "", []string{
		`(?:│ |Uncaught |Caused by: |Unhandled exception\. |Exception in thread ".*" |E +)?(?:[\w.]*(?:Error|Exception)(?: \[\w+\])?|error|ERROR|[Ff]atal(?: error)?|FATAL)(?::|$)`,
		`\w+ (?:error|ERROR): `, `\S+\.rb>?:\d+:in .*\([\w:]+\)$`, `Error (?:response from daemon|from server)`, `\S+: error: `,
	}},
	{loose, "", []string{
		`(?:\[\d+/\d+\] .* )?(?:FAIL|FAILED|Failed)(?:: |$)`, `(?:× )?Failed to `, `(?:\w+ ){1,3}failed(?:: |!$)`,
		`\S+: Permission denied`, `Cannot (?:find module|connect to)`, `Could not (?:find|open|resolve|retrieve|connect)`, `Unable to `,
		`An error occurred`, `SQLSTATE\[`, `ssh: (?:connect to|Could not)`, `\S+: can't open file`, `no required module`,
	}},
	{green, "", []string{
		`\.\.\.ignoring$`, `Successfully `, `Everything up-to-date`, `added \d+ packages?`, `Done in \d`,
		`(?:Server )?[Ll]istening (?:on|at)`, `.* ready in \d`,
	}},
}
