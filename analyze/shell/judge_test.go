package shell

import (
	"fmt"
	"strings"
	"testing"
)

// judged takes Pi's own ending for the error flag.
func judged(command, output string) *Verdict {
	flagged := strings.Contains(output, "Command exited") || strings.Contains(output, "Command aborted") || strings.Contains(output, "Command timed out")
	return new(Judge).Verdict(Run{Command: command, Output: func() string { return output }, Size: len(output), Flagged: flagged})
}

const (
	tsError = "src/berth.ts(4,9): error TS2304: Cannot find name 'tide'.\n"
	exit1   = "\n\n" + ExitPrefix + "1"
)

// In each output, » stands before the obstacle.
func TestHiddenFailures(t *testing.T) {
	for _, tc := range [][2]string{
		{"cd web && npx tsc --noEmit 2>&1 | head", "»" + tsError + "Found 1 error.\n"},
		{"python3 -m pytest 2>&1 | tail", "»/usr/bin/python3: No module named pytest\n"},
		{"python load.py 2>&1 | head -2", "»" + traceback + "\n  File \"load.py\", line 2\n"},
		{"go test ./... 2>&1 | tail", "»go: updates to go.mod needed; to update it:\n\tgo mod tidy\n"},
		{"dotnet test | tail -1", "»Test summary: total: 9, failed: 2, succeeded: 7, skipped: 0\n"},
		{"psql -c 'select x from tides' 2>&1 | head", "»ERROR:  relation \"tides\" does not exist\n"},
		{"pnpm -r build | tail", "»packages/web build: " + tsError},
		{"npx vitest run | tail", "» FAIL  src/berth.test.ts > holds a berth\n Test Files  1 failed | 3 passed (4)\n"},
		{"npx jest | tail -3", "»Tests:       2 failed, 9 passed, 11 total\nTime: 1.2 s\n"},
		{"npx mocha | tail", "  9 passing (40ms)\n»  1 failing\n"},
		{"node --test | tail", "ℹ pass 4\n»ℹ fail 1\n"},
		{"bun test 2>&1 | tail", "»(fail) holds a berth [0.4ms]\n 3 pass\n 1 fail\n"},
		{"deno test 2>&1 | tail -2", "»FAILED | 3 passed | 1 failed (9ms)\n"},
		{"npx eslint . | tail", "src/a.js\n»  3:7  error  'x' is never used  no-unused-vars\n✖ 1 problem (1 error, 0 warnings)\n"},
		{"npx esbuild a.ts 2>&1 | head", "»✘ [ERROR] Could not resolve \"tide\"\n"},
		{"uv run pytest -q | tail", "»FAILED tests/test_tide.py::test_low - assert 1 == 2\n1 failed, 8 passed in 0.31s\n"},
		{"python -m unittest 2>&1 | tail -1", "»FAILED (errors=1)\n"},
		{"mypy . | tail", "»tide.py:8: error: Name \"x\" is not defined  [name-defined]\nFound 1 error in 1 file\n"},
		{"python load.py 2>&1 | tail", traceback + "\n  File \"load.py\", line 2\n»KeyError: 'berth'\n"},
		{"go test ./... | tail", "»--- FAIL: TestTide (0.00s)\nFAIL\tharbor/tide\t0.1s\nok  \tharbor/web\t0.2s\n"},
		{"go vet ./... 2>&1 | head", "# harbor\n»./main.go:7:2: undefined: tide\n"},
		{"cargo +nightly build 2>&1 | tail", "»error[E0425]: cannot find value `tide`\nerror: could not compile `harbor`\n"},
		{"make -j 4 2>&1 | tail", "»tide.c:3:1: error: unknown type name 'berth'\nmake: *** [all] Error 1\n"},
		{"./gradlew :app:compileKotlin | tail", "»e: file:///src/Tide.kt:3:9 Unresolved reference: x\nBUILD FAILED in 2s\n"},
		{"mvn -q test | tail", "»[ERROR] Tests run: 5, Failures: 1, Errors: 0, Skipped: 0\n"},
		{"dotnet build | tail", "»Tide.cs(4,2): error CS1002: ; expected\nBuild FAILED.\n"},
		{"bundle exec rspec | tail", "»6 examples, 1 failure\n"},
		{"vendor/bin/phpunit | tail -1", "»Tests: 6, Assertions: 9, Failures: 1.\n"},
		{"xcodebuild build | tail -1", "»** BUILD FAILED **\n"},
		{"dart test | tail -1", "»00:01 +4 -1: Some tests failed.\n"},
		{"mix test | tail", "»7 tests, 2 failures\n"},
		{"cabal build 2>&1 | head", "»src/Tide.hs:4:1: error: [GHC-88464]\n"},
		{"zig build 2>&1 | head", "»src/main.zig:2:5: error: unused local constant\n"},
		{"terraform plan 2>&1 | tail", "╷\n»│ Error: Missing required argument\n╵\n"},
		{"git push 2>&1 | tail -1", "»fatal: no upstream configured\n"},
		{"git push 2>&1; git log -1", "»fatal: no upstream configured\ncommit 1a2b\n"},
		{"python load.py; cat load.py", traceback + "\n»KeyError: 'berth'\nimport os\nload()\n"},
		{"pytest | head -2", "»===== ERRORS =====\n___ ERROR collecting test_tide.py ___\n"},
		{"pytest -q | tail", "»E   ModuleNotFoundError: No module named 'tide'\nERROR test_tide.py\n1 error in 0.1s\n"},
		{"ruff check . | head -2", "»F401 [*] `os` imported but unused\n --> tide.py:1:8\n"},
		{"ctest | tail -2", "»The following tests FAILED:\n\t  1 - tide (Failed)\n"},
		{"busted | tail", "»3 successes / 0 failures / 1 error / 0 pending : 0.1 seconds\n"},
		{"bash load.sh 2>&1 | tail", "»load.sh: line 3: tide: command not found\n"},
		{"ruby tide.rb 2>&1 | tail", "»tide.rb:3: syntax error, unexpected end-of-input\n"},
		{"npm run tide 2>&1 | tail", "npm error code ENOENT\n»npm error enoent Could not read package.json\n"},
		{"phpunit | tail", "»1) TideTest::testLow\nFAILURES!\n"},
		{"rake test | tail", "»TideTest#test_low [test/tide_test.rb:4]:\n1 runs, 1 assertions, 1 failures, 0 errors, 0 skips\n"},
		{"bundle install | tail -1", "»An error occurred while installing tide (1.0)\n"},
		{"curl -sS localhost:9 | head", "»curl: (7) Failed to connect to localhost port 9\n"},
		{"tidectl up; echo started", "»/bin/bash: line 1: tidectl: command not found\nstarted\n"},
		{"grep 'a\\(' a.go | head", "»grep: Unmatched ( or \\(\n"},
		{"./migrate; echo EXIT=$?", "»EXIT=3\n"},
		{"npm test >/dev/null 2>&1 && echo fine || echo broken", "»broken\n"},
		{"npx tsc > out.log 2>&1; tail out.log", "»" + tsError},
		{"out=$(npx tsc 2>&1); echo \"$out\" | head", "»" + tsError},
		{"ssh dock 'cd app && npx tsc | head'", "»" + tsError},
		{"cat old.log; echo ---; npx tsc | head", "--- FAIL: TestOld\n---\n»" + tsError},
		{"npx tsc | head; npx vitest run | tail -1", "»" + tsError + "Tests  4 passed (4)\n"},
		{"pytest a | tail -1; pytest b | tail -1", "»1 failed in 0.1s\n2 passed in 0.1s\n"},
	} {
		_, want, _ := strings.Cut(tc[1], "»")
		want, _, _ = strings.Cut(want, "\n")
		v := judged(tc[0], strings.Replace(tc[1], "»", "\x1b[31m", 1))
		if !v.Hidden || !v.Failed || v.Obstacle != strings.TrimSpace(want) {
			t.Errorf("%s: got %+v, want the obstacle %q", tc[0], v, want)
		}
	}
}

func TestLikenessesOfFailure(t *testing.T) {
	for _, tc := range [][2]string{
		{"tail build.log", tsError},
		{"python load.py 2>&1 | tail", "ERROR:harbor.load:will try again\n12 rows\n"},
		{"npx jest 2>&1 | head -2", "  console.error\n    Error: no such berth\n"},
		{"gh run view 7 --log-failed | tail", tsError},
		{"docker compose logs api | tail", "Error: connect ECONNREFUSED\n"},
		{"git log -1", "fatal: is now a warning\n"},
		{"grep -rh 'error TS' docs", tsError},
		{"cat <<E\n" + tsError + "E", tsError},
		{"npm run build | tail -1; cat ci.log", "built in 2s\n" + tsError},
		{"go test ./... | tail -1; git diff", "ok  \tharbor\t0.1s\n main.go:7:2: undefined: tide\n"},
		{"npx vitest run 2>&1 | tail", "Error: no such berth\n ✓ reports an error (3ms)\n Tests  4 passed (4)\n"},
		{"go test ./...", "panic: recovered\n"},
		{"npx eslint . | tail", "✖ 2 problems (0 errors, 2 warnings)\n"},
		{"ruff check --fix | tail", "Found 2 errors (2 fixed, 0 remaining).\n"},
		{"pytest | tail -1; sed -i s/a/b/ t.py; pytest | tail -1", "1 failed in 0.1s\n1 passed in 0.1s\n"},
		{"git stash; pytest | tail -1; git stash pop; pytest | tail -1", "1 failed in 0.1s\n1 passed in 0.1s\n"},
		{"pytest | tail -1; git stash; pytest | tail -1; git stash pop", "1 passed in 0.1s\n1 failed in 0.1s\n"},
		{"echo 'should fail:'; ./tide --depth x 2>&1 | head", "should fail:\nerror: invalid depth\n"},
		{"git switch dev || git switch -c dev", "fatal: invalid reference: dev\nSwitched to a new branch 'dev'\n"},
		{"grep -n tide gone.ts | head", "grep: gone.ts: No such file or directory\n"},
		{"grep -q tide a.go; echo found=$?", "found=1\n"},
		{"timeout 5 npm start; echo exit $?", "exit 124\n"},
		{"python fit.py | tail", "error: 0.004\n"},
		{"python rows.py | head -1", "id\nBrokenPipeError: [Errno 32] Broken pipe\n"},
		{"python -c \"print(open('run.log').read())\"", "ValueError: old\n"},
		{"python digest.py ci.log | head", "Error: timed out\n" + tsError},
		{"gh run view --log | python digest.py | head", tsError},
		{"npm run types || npx tsc", "npm error Missing script: \"types\"\n"},
		{"pip install tide | tail", "ERROR: pip's dependency resolver does not take all into account\nSuccessfully installed tide\n"},
	} {
		if v := judged(tc[0], tc[1]); v.Failed || v.Hidden || v.Obstacle != "" {
			t.Errorf("%s: got %+v", tc[0], v)
		}
	}
}

func TestFlags(t *testing.T) {
	for _, tc := range []struct {
		command, output string
		harmless        bool
	}{
		{"cd src && rg tide", "(no output)" + exit1, true},
		{"rg error src | head", exit1, true}, // with pipefail
		{"diff a b", "< error: gone" + exit1, true},
		{"npm run build | tail -1; pkill -f vite", "built in 2s" + exit1, true},
		{"rm a; ls a", "ls: cannot access 'a': No such file or directory\n\n" + ExitPrefix + "2", true},
		{"npm test", "Command aborted", true},
		{"rg tide gone", "rg: gone: No such file or directory\n\n" + ExitPrefix + "2", false},
		{"cat gone.json | grep tide", "cat: gone.json: No such file or directory" + exit1, false},
		{"npx tsc | head; pkill node", tsError + exit1, false},
		{"./migrate", exit1, false},
		{"npm start", "Command timed out after 5 seconds", false},
		{"if (", "bash: syntax error" + exit1, false},
	} {
		if v := judged(tc.command, tc.output); v.Harmless != tc.harmless || v.Failed == tc.harmless || v.Hidden || (v.Obstacle == "") != tc.harmless {
			t.Errorf("%s: got %+v", tc.command, v)
		}
	}
}

func TestChecks(t *testing.T) {
	for _, tc := range [][3]string{
		{"cd a && CI=1 timeout 60 npm --prefix web test -- -u", "", "test: npm run test passed"},
		{"pnpm --filter web exec tsc -p . 2>&1 | tail -5", "", "types: tsc passed"},
		{"docker compose exec api python3 -m pytest -x", "1 error in 0.1s" + exit1, "test: pytest failed"},
		{"npx tsc | head -2", "a\nb\n", "types: tsc unknown"},
		{"npx mocha | tail -2", "  want 1\n  got 2\n", "test: mocha unknown"},
		{"npx vite build 2>&1 | tail -1", "    at Socket.emit (node:events:524:28)\n", "build: vite build unknown"},
		{"npx vite build 2>&1 | tail -1", "dist/index.js  4 kB\n", "build: vite build passed"},
		{"gcc a.c 2>&1 | tail -2", "    4 | int tide;\n      |     ^~~~\n", "build: gcc unknown"},
		{"gcc a.c 2>&1 | tail -9", "a.c:4:5: warning: unused variable\n    4 | int tide;\n      |     ^~~~\n", "build: gcc passed"},
		{"cargo fmt --check | tail -1", "\x1b(B\x1b[m+fn tide() {\n", "lint: cargo --check unknown"},
		{"biome check | tail", "  × Formatter would have printed this\nChecked 1 file in 2ms. No fixes applied.\nFound 1 error.\n", "lint: biome check failed"},
		{"g++ t.cc -o t && ./t | tail", "[  PASSED  ] 0 tests.\n[  FAILED  ] 1 test, listed below:\n", "build: g++ passed, test: t failed"},
		{"npx tsc | grep berth.ts | head", "", "types: tsc unknown"},
		{"npx tsc | grep error", exit1, "types: tsc passed"},
		{"npx tsc | grep -c error", "4\n", "types: tsc failed"},
		{"npm test", "Command aborted", "test: npm run test unknown"},
		{"go vet ./... && go test ./... && go build", "--- FAIL: TestTide" + exit1, "lint: go vet passed, test: go test failed"},
		{"go test ./... && git push", "ok  \tharbor\t0.1s\nfatal: no remote" + exit1, "test: go test passed"},
		{"cd gone && make", "bash: line 1: cd: gone: No such file or directory" + exit1, "build: make unknown"},
		{"make lint >l 2>&1; code=$?; echo status $code", "status 0\n", "lint: make lint passed"},
		{"git commit -m 'npm test'", "> harbor@1.0.0 check\n" + tsError + exit1, "check: git hook failed"},
		{"git commit -m 'npm test'", "1 file changed\n", ""},
		{"npm ci && tsc --version && cat jest.config.js", "", ""},
	} {
		var got []string
		for _, c := range judged(tc[0], tc[1]).Checks {
			got = append(got, fmt.Sprintf("%s: %s %s", c.Kind, c.Key, [...]string{"unknown", "passed", "failed"}[c.Outcome]))
		}
		if got := strings.Join(got, ", "); got != tc[2] {
			t.Errorf("%s: got %q, want %q", tc[0], got, tc[2])
		}
	}
}

func TestSignature(t *testing.T) {
	of := func(output string) uint64 { return judged("node serve.js", output+exit1).Signature }
	one, same := of("Error: cannot lock /tmp/a81/db after 3 tries"), of("starting\nError: cannot lock /tmp/c07/db after 12 tries")
	if one == 0 || one != same || one == of("Error: no such table") || of("starting") != 0 {
		t.Errorf("got %d and %d", one, same)
	}
}

func TestLongOutputOfAReaderIsNotDecoded(t *testing.T) {
	new(Judge).Verdict(Run{Command: "cd src && cat a.go | head -400", Size: 9000, Output: func() string {
		t.Error("the output was asked for")
		return ""
	}})
}

func TestEachFormHasACue(t *testing.T) {
	for _, f := range loadSigns().forms {
		if longest(f.requires) == nil {
			t.Errorf("%s would never be tried", f.pattern())
		}
	}
}

func FuzzVerdict(f *testing.F) {
	f.Add("set -e; a=$(make 2>&1) || echo \"$a $?\" | tee x; bash -c 'cat x'", tsError+exit1)
	f.Fuzz(func(t *testing.T, command, output string) {
		if v := judged(command, output); v.Harmless && v.Failed || v.Hidden && !v.Failed {
			t.Errorf("got %+v", v)
		}
	})
}

func BenchmarkVerdict(b *testing.B) {
	output := strings.Repeat(" ✓ src/berth.test.ts > holds a berth for the night (3ms)\n", 80) + " Tests  80 passed (80)\n"
	run := Run{Command: "cd web && npm test 2>&1 | tail -90", Output: func() string { return output }, Size: len(output)}
	b.SetBytes(int64(len(output)))
	var j Judge
	for b.Loop() {
		j.Verdict(run)
	}
}

func TestStoredErrorsAreNoFailure(t *testing.T) {
	for _, command := range []string{
		"sqlite3 app.db 'select reason from jobs' | head", "unzip -p ci.zip test.txt | tail", "tar -xOf ci.tgz out | tail",
		"kubectl exec web -- cat app.log | tail", "git stash show -p | head", "go doc tide | head",
	} {
		if v := judged(command, "Error: no berth\n"); v.Failed {
			t.Errorf("%s failed with %q", command, v.Obstacle)
		}
	}
}
