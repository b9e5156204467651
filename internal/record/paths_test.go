package record

import "testing"

func TestFoldCaseKeepsOffsets(t *testing.T) {
	for s, want := range map[string]string{"": "", "low": "low", `C:\JOSÉ x`: `c:\josé x`, "İA\xffB": "İa\xffb"} {
		if got := FoldCase(s); got != want {
			t.Errorf("FoldCase(%q) = %q, want %q", s, got, want)
		}
	}
}
