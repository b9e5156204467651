package tokenize

import (
	"errors"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
)

func named(tb testing.TB, name string) Counter {
	tb.Helper()
	counter, err := Named(name)
	if err != nil {
		tb.Fatal(err)
	}
	return counter
}

func wantCounts(t *testing.T, c Counter, texts []string, want ...int) {
	t.Helper()
	if got := c.Count(texts...); !slices.Equal(got, want) {
		t.Errorf("%s: counts = %v, want %v (failure %q)", c.Name(), got, want, c.Failure())
	}
}

type noNetwork struct{ t *testing.T }

func (n noNetwork) RoundTrip(r *http.Request) (*http.Response, error) {
	n.t.Errorf("requested %s", r.URL)
	return nil, errors.New("no network")
}

// The library keeps a loaded vocabulary, so this test must be the first to count.
func TestKnownCountsNeedNoNetwork(t *testing.T) {
	cache := t.TempDir()
	t.Setenv("TIKTOKEN_CACHE_DIR", cache)
	saved := http.DefaultTransport
	http.DefaultTransport = noNetwork{t}
	t.Cleanup(func() { http.DefaultTransport = saved })

	texts := []string{"", "hello world", "antidisestablishmentarianism", "2 + 2 = 4", "お誕生日おめでとう", "<|endoftext|>"}
	wantCounts(t, named(t, "o200k_base"), texts, 0, 2, 6, 7, 8, 7)
	wantCounts(t, named(t, "cl100k_base"), texts, 0, 2, 6, 7, 9, 7)
	if files, err := os.ReadDir(cache); err != nil || len(files) > 0 {
		t.Errorf("cache holds %v, error %v", files, err)
	}
}

func TestCharsCountsUTF16Units(t *testing.T) {
	wantCounts(t, named(t, ""), []string{"", "a", "abcd", "abcde", "日本語だ", "😀😀😀"}, 0, 1, 1, 2, 1, 2)
}

func TestNamed(t *testing.T) {
	for name, cost := range map[string]Cost{"chars/4": ByLength, "o200k_base": InProcess, "cl100k_base": InProcess} {
		if c := named(t, name); c.Name() != name || c.Cost() != cost || c.Failure() != "" {
			t.Errorf("%s: name %q, cost %d, failure %q", name, c.Name(), c.Cost(), c.Failure())
		}
	}
	if _, err := Named("gpt2"); err == nil || !strings.Contains(err.Error(), "o200k_base") {
		t.Errorf("error = %v, want the choices", err)
	}
}

func TestOnlyLongRunsAreCut(t *testing.T) {
	for unit, cut := range map[string]bool{
		"a": true, " ": true, "\n": true, "=": true, "語": true, "/\n": true, "e\u0301": true, "!\u0301": true, "\xff": true,
		"7": false, "Some prose, 日本語。\n\n": false, `{"a":[1,2]},`: false,
	} {
		text := strings.Repeat(unit, 3*maxRun)
		parts := slices.Collect(cutRuns(text))
		if strings.Join(parts, "") != text || (len(parts) > 1) != cut {
			t.Errorf("%q: %d parts, want cut = %v and nothing lost", unit, len(parts), cut)
		}
	}
	// Eight a's are one token.
	wantCounts(t, named(t, "o200k_base"), []string{strings.Repeat("a", 1<<20)}, 1<<17)
}

func BenchmarkCount(b *testing.B) {
	counter := named(b, "o200k_base")
	counter.Count("load")
	for name, units := range map[string][]string{
		"prose": {"the ", "session ", "failed, ", "again.\n"}, "letter": {"a"}, "spaces": {" "}, "newlines": {"\n"},
		"letters": {"a", "c", "g", "t"}, "blanks": {" ", "\t"}, "punctuation": {"=", "-", "*"}, "cjk": {"日", "本", "語"},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		var text strings.Builder
		for text.Len() < 1<<20 {
			text.WriteString(units[random.IntN(len(units))])
		}
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(text.Len()))
			for b.Loop() {
				counter.Count(text.String())
			}
		})
	}
}

func TestBlankCommandIsChars(t *testing.T) {
	if c := Command(t.Context(), " \n", ""); c.Name() != "chars/4" || c.Cost() != ByLength {
		t.Errorf("name %q, cost %d", c.Name(), c.Cost())
	}
}
