package calls_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestOtherTestsAreOtherFailures(t *testing.T) {
	// NAME is the test, and TIME differs in every run.
	for runner, output := range map[string]string{
		"pytest":   "FAILED tests/test_a.py::test_NAME\n1 failed in 0.TIMEs",
		"unittest": "FAIL: test_NAME (a.B)\nAssertionError: 1 != 2\nFAILED (failures=1)",
		"go":       "--- FAIL: Test_NAME (0.TIMEs)\n" + strings.Repeat("    a log\n", 400) + "FAIL\nFAIL\tshop/cart\t0.TIMEs",
		"cargo":    "test a::NAME ... FAILED\ntest result: FAILED. 0 passed; 1 failed; finished in 0.TIMEs\nerror: test failed, to rerun pass `--lib`",
		"jest":     "\x1b[31mFAIL\x1b[0m src/a.test.js\n  ● cart › NAME\nTest Suites: 1 failed, 1 total\nTests: 1 failed, 1 total",
		"bun":      "(fail) cart > NAME [TIME.1ms]\n 1 fail\nerror: script \"test\" exited with code 1",
		"tap":      "not ok TIME - NAME\n# fail 1",
	} {
		s := mcpSession()
		for i, name := range []string{"tax", "total", "tax", "refund"} {
			failBash(s, "make test", strings.NewReplacer("NAME", name, "TIME", fmt.Sprint(i+1)).Replace(output)+"\n\nCommand exited with code 1")
		}
		if got := failuresOf(t, s); len(got) != 3 || got[0].Count != 2 || !got[0].Alike || !strings.Contains(got[0].Message, "tax") && runner != "jest" {
			t.Errorf("%s: got %+v, want tax twice and two others", runner, got)
		}
	}
	s := mcpSession()
	for range 3 {
		failBash(s, "npm test", "Tests: 1 failed, 4 passed\n\nCommand exited with code 1")
	}
	if got := failuresOf(t, s); len(got) != 1 || got[0].Alike {
		t.Errorf("tests without names: got %+v, want one group that is not alike", got)
	}
}
