package render

import "testing"

func TestShellWord(t *testing.T) {
	if got, want := ShellWord("it's $HOME"), `'it'\''s $HOME'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
