package decode

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

var (
	goodPieces = []string{
		"a", " ", "plain words ", "é", "語", "😀", "\x7f", `\n`, `\t`, `\"`, `\\`, `\\\\\"`, `\/`, `\b`, `\f`, `\r`,
		`\u0041`, `\u0000`, `\u00E9`, `\ud83d\ude00`, `\ud83d`, `\ude00`,
	}
	oddPieces = []string{`"`, `\`, `\x`, `\u12`, `\u+123`, `\u1_23`, `\ud83d\u12`, "\x00", "\n", "\x1f", "\xff", "\x80", "\xf0"}
	scalars   = []string{"true", "false", "null", "0", "-0", "12", "-1.50", "1e9", "2E-7", "1e999", `"message"`, `"usage"`, `"assistant"`}
	keys      = strings.Fields("type id timestamp message role content usage cost input total arguments text isError durationMs other")
)

func pick(r *rand.Rand, from []string) string { return from[r.IntN(len(from))] }

func randomString(r *rand.Rand, pieces []string) string {
	var b strings.Builder
	for range r.IntN(1 << r.IntN(7)) {
		b.WriteString(pick(r, pieces))
	}
	return `"` + b.String() + `"`
}

// randomValue uses Pi's keys, so that the decoder's typed readers meet values of every type.
func randomValue(r *rand.Rand, depth int) string {
	kind := r.IntN(6)
	switch {
	case kind == 0:
		return randomString(r, goodPieces)
	case kind == 1 || depth == 0:
		return pick(r, scalars)
	}
	parts := make([]string, r.IntN(4))
	for i := range parts {
		parts[i] = pick(r, []string{"", "", " ", "\t\r"}) + randomValue(r, depth-1)
		if kind > 2 {
			parts[i] = `"` + pick(r, keys) + `":` + parts[i]
		}
	}
	if kind == 2 {
		return "[" + strings.Join(parts, ",") + "]"
	}
	return "{" + strings.Join(parts, ",") + "}"
}

// mutate inserts, deletes or replaces a byte, or cuts the line short.
func mutate(r *rand.Rand, line string) string {
	const alphabet = "{}[]\",:\\ 019-+.eEutfn\x00\x0b\x1f\xff"
	at, c := r.IntN(len(line)), r.IntN(len(alphabet))
	before, added := line[:at], alphabet[c:c+1]
	return pick(r, []string{before + added + line[at:], before + line[at+1:], before + added + line[at+1:], before})
}

func checkValidity(t *testing.T, line string) {
	t.Helper()
	b := []byte(line)
	want := json.Valid(b)
	var d Decoder
	d.reset(b)
	d.skip()
	skipped := d.done()
	if decoded := d.entry(b, new(Entry)); skipped != want || decoded != want {
		t.Fatalf("%.300q: skip accepts %v, entry %v, encoding/json %v", line, skipped, decoded, want)
	}
}

func TestAcceptsWhatEncodingJSONDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		value := randomValue(r, 4)
		for _, line := range []string{value, `{"type":"message","message":{"content":[` + value + `]}}`, entryLine("a", "hi")} {
			checkValidity(t, line)
			for range 3 {
				checkValidity(t, mutate(r, line))
			}
		}
	}
}

func TestDepthLimit(t *testing.T) {
	for _, depth := range []int{10000, 10001} {
		checkValidity(t, strings.Repeat("[", depth)+strings.Repeat("]", depth))
		checkValidity(t, strings.Repeat(`{"a":`, depth)+"1"+strings.Repeat("}", depth))
		checkValidity(t, `{"type":"message","message":{"content":`+strings.Repeat("[", depth-2)+strings.Repeat("]", depth-2)+"}}")
	}
}

func FuzzScanner(f *testing.F) {
	for _, seed := range []string{"", "01", "-", "1.", "1e", "[1,]", `{"a":1,}`, "{}\x00", "{} {}", "nul", entryLine("a", "hi")} {
		f.Add(seed)
	}
	for _, piece := range slices.Concat(goodPieces, oddPieces) {
		f.Add(`{"name":"` + strings.Repeat("x", 47) + piece + strings.Repeat("y", 40) + `"}`)
	}
	f.Fuzz(checkValidity)
}

func utf16Len(s string) int { return len(utf16.Encode([]rune(s))) }

func checkText(t *testing.T, quoted string) {
	t.Helper()
	var want string
	if err := json.Unmarshal([]byte(quoted), &want); err != nil {
		t.Fatal(err)
	}
	s := scanner{b: []byte(quoted)}
	if got := s.text(); got.String() != want || got.Units != utf16Len(want) {
		t.Fatalf("%s: got %q in %d units, want %q in %d", quoted, got.String(), got.Units, want, utf16Len(want))
	}
}

func TestEscapesAtEveryOffset(t *testing.T) {
	for offset := range 140 {
		for _, tail := range []int{0, 7, 70} {
			before, after := `"`+strings.Repeat("x", offset), strings.Repeat("y", tail)+`"`
			for _, piece := range slices.Concat(goodPieces, oddPieces) {
				checkValidity(t, before+piece+after)
				checkValidity(t, before+piece)
			}
			for _, piece := range goodPieces {
				checkText(t, before+piece+after)
			}
		}
	}
}

func TestTextMatchesEncodingJSON(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		checkText(t, randomString(r, goodPieces))
	}
}

func TestJSONUnitsAreThoseOfTheCompactForm(t *testing.T) {
	for written, compact := range map[string]string{
		"{\r\n\t\"a b\" : [ 1, true ],\n \"c\": { }\n}": `{"a b":[1,true],"c":{}}`,
		`{"\u00e9":"\ud83d\ude00\u003c\/"}`:             `{"é":"😀</"}`,
		`"\u000a\u0022\u0001\ud83d語😀\n"`:                `"\n\"\u0001\ud83d語😀\n"`,
		`[1.0,1.50,1e3,-0.0,1e-07,1E21,1e-05,1e999]`:    `[1,1.5,1000,0,1e-7,1e+21,0.00001,null]`,
		`[-0,1000000000000000000000]`:                   `[0,1e+21]`,
	} {
		s := scanner{b: []byte(" " + written + " ")}
		if got := s.json(); string(got.Raw) != written || got.Units != utf16Len(compact) {
			t.Errorf("%s: got %s in %d units, want %d", written, got.Raw, got.Units, utf16Len(compact))
		}
	}
}

// wholeRun steps over the two-byte escapes that either loop may leave to its caller.
func wholeRun(loop func([]byte) (int, int, int), b []byte) (sum [3]int) {
	for {
		n, escapes, wide := loop(b[sum[0]:])
		sum = [3]int{sum[0] + n, sum[1] + escapes, sum[2] + wide}
		rest := b[sum[0]:]
		if len(rest) < 2 || rest[0] != '\\' || strings.IndexByte(`"\bfnrt`, rest[1]) < 0 {
			return sum
		}
		sum[0], sum[1] = sum[0]+2, sum[1]+1
	}
}

func TestVectorAndWordLoopsAgree(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	plain := []string{"a", "some words", "é", "語", "😀", `\n`, `\t`, `\"`, `\\`}
	stops := slices.Concat(goodPieces, oddPieces)
	for range 20000 {
		b := []byte(strings.TrimSuffix(randomString(r, plain)[1:], `"`) + pick(r, stops) + randomString(r, plain)[1:])
		got, want := wholeRun(plainRun, b), wholeRun(plainRunWords, b)
		if got != want {
			t.Fatalf("%q: plainRun gives %v, plainRunWords %v", b, got, want)
		}
	}
}

func TestARunEndsWithItsInputWhateverLiesBeyond(t *testing.T) {
	for _, piece := range slices.Concat(goodPieces, oddPieces) {
		b := []byte(strings.Repeat("x", 60) + piece + piece + strings.Repeat("é", 80) + `"`)
		for end := range b {
			if got, want := wholeRun(plainRun, b[:end]), wholeRun(plainRunWords, b[:end]); got != want {
				t.Fatalf("%q: plainRun gives %v, plainRunWords %v", b[:end], got, want)
			}
		}
	}
}
