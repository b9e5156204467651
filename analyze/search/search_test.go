package search

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/analyzetest"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/internal/scan"
	st "piscope/internal/sessiontest"
)

const secret = "ghp_" + "Xk29Lm38Qp47Rs56Tu65Vw74Yz83Ab92Cd01"

// shop has an entry on each of lines 2 to 15.
func shop() *st.Session {
	s := st.New("shop", "/home/dev/shop", analyzetest.Now.Add(-time.Hour))
	first := s.User("Fix the \"Café\" page")
	step := func(tool string, args any, r st.Result) {
		s.Run(st.Reply{}, st.Step{Tool: tool, Args: args, Result: r})
	}
	step("bash", st.Object("command", "npm test", "timeout", 4711), st.Result{Text: "Cannot find\nmodule left-pad; token " + secret, IsError: true})
	step("edit", st.Object("path", "src/theme.ts", "oldText", "red", "newText", "teal"), st.Result{Text: "done"})
	step("edit", st.Object("path", "/home/dev/shop/src/theme.ts", "oldText", "x", "newText", "y"), st.Result{Text: "no match", IsError: true})
	step("write", st.Object("path", "lib/my-theme.ts", "content", "z", "password", "hunter2hunter2"), st.Result{Text: "done"})
	step("codemode", st.Object("code", "run()"), st.Result{Text: "ok", Nested: []st.Nested{{Name: "write", Args: st.Object("path", "docs/a.md")}, {Name: "bash", Error: "no such make"}}})
	s.BranchTo(first)
	s.Reply(st.Reply{Thinking: "Привет, мир", Text: "Left-pad is gone", Stop: "error", Error: "overloaded"})
	s.Bash(st.Bash{Command: "git status", Output: "clean", Excluded: true})
	s.Compact(first, st.Summary{Text: "We chose teal"})
	return s
}

func lines(t *testing.T, q Query, sessions ...*st.Session) (found []int) {
	t.Helper()
	r := run(t, q, 0, sessions...)
	for m := range r.Matches {
		found = append(found, m.Line)
	}
	if r.MatchCount != len(found) {
		t.Errorf("%d matches are counted, and %d listed", r.MatchCount, len(found))
	}
	return found
}

func run(t *testing.T, q Query, perSession int, sessions ...*st.Session) Result {
	t.Helper()
	f := Finder{Query: q}
	analyzetest.History(t, sessions...).Scan(&f)
	return f.Result(perSession, Rereader{Secrets: func(*record.Session) *redact.Redactor { return nil }, Run: func(s *record.Session, lister *Finder) {
		if _, err := scan.Run(t.Context(), []*record.Session{s}, scan.Options{}, work.NewReader(lister)); err != nil {
			t.Fatal(err)
		}
	}})
}

func regex(t *testing.T, expression string) *Pattern {
	t.Helper()
	p, err := Regex(expression)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestWhatMatches(t *testing.T) {
	onlyBash := func(tool string, _ *record.MCPRequest) bool { return tool == "bash" }
	for name, c := range map[string]struct {
		q    Query
		want []int
	}{
		"quotes, any case":   {Query{Text: Literal(`"CAFÉ"`)}, []int{2}},
		"every branch":       {Query{Text: Literal("left-pad")}, []int{4, 13}},
		"thinking":           {Query{Text: Literal("ПРИВЕТ")}, []int{13}},
		"a value, a summary": {Query{Text: Literal("teal")}, []int{5, 15}},
		"a number":           {Query{Text: Literal("4711")}, []int{3}},
		"no key":             {Query{Text: Literal("oldText")}, nil},
		"no escape":          {Query{Text: Literal("nmodule")}, nil},
		"a request's error":  {Query{Text: Literal("overloaded")}, []int{13}},
		"a !! command":       {Query{Text: Literal("git status")}, []int{14}},
		"line ends":          {Query{Text: regex(t, `^module .*;`)}, []int{4}},
		"either":             {Query{Text: regex(t, `caf.|clean`)}, []int{2, 14}},
		"role":               {Query{Text: Literal("teal"), Kinds: []analyze.ItemKind{analyze.Summary}}, []int{15}},
		"tool":               {Query{Text: Literal("left-pad"), Tool: onlyBash}, []int{4}},
		"failures":           {Query{Failed: true}, []int{4, 8, 12, 13}},
		"a failed command":   {Query{Failed: true, Text: Literal("npm test")}, []int{4}},
		"edited":             {Query{Edited: NewPath("theme.ts")}, []int{5}},
		"a folder":           {Query{Edited: NewPath("/home/dev/shop")}, []int{5, 9, 12}},
		"not the root":       {Query{Edited: NewPath("/shop")}, nil},
		"edited in a script": {Query{Edited: NewPath("docs/a.md")}, []int{12}},
		"edited with text":   {Query{Edited: NewPath("shop"), Text: Literal("teal")}, []int{5}},
		"not edited":         {Query{Edited: NewPath("src/theme.ts"), Failed: true}, []int{8}},
		"a secret":           {Query{Text: Literal(secret[:10])}, nil},
		"a named secret":     {Query{Text: Literal("hunter2")}, nil},
		"the masks":          {Query{Text: Literal("redacted")}, []int{4, 9}},
		"a right guess":      {Query{Text: regex(t, `token \[RED|ghp_Xk`)}, []int{4}},
		"a wrong guess":      {Query{Text: regex(t, `token \[RED|ghp_Zz`)}, []int{4}},
	} {
		if got := lines(t, c.q, shop()); !slices.Equal(got, c.want) {
			t.Errorf("%s: lines %v, want %v", name, got, c.want)
		}
		if c.want != nil && !c.q.Sieve().Passes(shop().Bytes()) {
			t.Errorf("%s: the sieve stops the file", name)
		}
	}
}

func TestAForkAddsOnlyItsOwn(t *testing.T) {
	parent := shop()
	fork := parent.Fork("fork", parent.Leaf(), analyzetest.Now)
	fork.User("teal again")
	r := run(t, Query{Text: Literal("teal")}, 1, parent, fork)
	if listed := slices.Collect(r.Matches); r.MatchCount != 3 || len(listed) != 2 || listed[0].SessionID != "fork" || r.Sessions[1].MatchCount != 2 {
		t.Errorf("%+v", r)
	}
	if r = r.First(1); r.SessionCount != 2 || len(r.Sessions) != 1 {
		t.Errorf("with a limit: %+v", r)
	}
}

func TestACommonWordIsNotFoundInASecret(t *testing.T) {
	s := st.New("shop", "/home/dev/shop", analyzetest.Now.Add(-time.Hour))
	for range commonAfter {
		s.User("mend the door")
	}
	body := strings.Repeat("MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\n", 9)
	s.User("-----BEGIN PRIVATE KEY-----\n" + body + "MzEfYyjiWA4R4tHe2bS1GB4t7NXp98C3\n" + body + "-----END PRIVATE KEY-----")
	s.User(`password = "open the pod bay"`)
	s.User("a tab:\the")
	for _, args := range []any{st.Object("password", "the pod bay"), st.Object("theme", "dark"), st.Object("argv", []string{"--password", "the-pod"})} {
		s.Run(st.Reply{}, st.Step{Tool: "login", Args: args, Result: st.Result{Text: "ok"}})
	}
	s.User(`password = "open the pod bay", said Theo`)
	s.Run(st.Reply{}, st.Step{Tool: "write", Args: st.Object("path", "a.md", "content", "Another line"), Result: st.Result{Text: "ok"}})
	if got := lines(t, Query{Text: Literal("the")}, s); len(got) != commonAfter+2 {
		t.Errorf("after the common ones, lines %v match; want two", got[commonAfter:])
	}
}

func TestExcerpt(t *testing.T) {
	text := strings.Repeat("éé ", 100) + "the\n  word" + strings.Repeat(" ü", 200)
	start := strings.Index(text, "the")
	line, found := (&hit{text: text, start: start, end: start + len("the\n  word")}).excerpt()
	if want := "…" + strings.Repeat("éé ", 7) + "the word" + strings.Repeat(" ü", 29) + "…"; line != want || found != "the word" {
		t.Errorf("%q has %q\nwant %q", line, found, want)
	}
}

// Whatever case a text is in and however JSON spells it, the sieve of any part of it lets it through.
func TestSieveNeverStopsAMatch(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("abzAZ09 _-/\\\"\n<[]éÉяЯрР漢😀")
	stopped := 0
	for range 3000 {
		text := make([]rune, 1+rng.IntN(60))
		for i := range text {
			text[i] = alphabet[rng.IntN(len(alphabet))]
		}
		var raw []byte
		for _, r := range text {
			if rng.IntN(20) > 0 {
				plain, _ := json.Marshal(string(r))
				raw = append(raw, plain[1:len(plain)-1]...)
				continue
			}
			for _, unit := range utf16.AppendRune(nil, r) {
				raw = fmt.Appendf(raw, `\u%04X`, unit)
			}
		}
		from := rng.IntN(len(text))
		part := strings.ToUpper(string(text[from : from+1+rng.IntN(len(text)-from)]))
		if !Literal(part).Sieve.Passes(raw) {
			t.Fatalf("%q is stopped in %s", part, raw)
		}
		if !Literal("quixotic").Sieve.Passes(raw) {
			stopped++
		}
	}
	if stopped != 3000 {
		t.Errorf("a word that is in no text stops only %d", stopped)
	}
}

func FuzzSieve(f *testing.F) {
	f.Add("(a|bc)+d?", `x "BC" d`)
	f.Add(`é\/`, "É/")
	f.Fuzz(func(t *testing.T, expression, text string) {
		raw, _ := json.Marshal(text)
		p := Literal(expression)
		if _, _, ok := p.find(text); ok && !p.Sieve.Passes(raw) {
			t.Errorf("the text is stopped in %s", raw)
		}
		ascii := !strings.ContainsFunc(expression+text, func(r rune) bool { return r > 127 }) // RE2 takes the Kelvin sign for a K
		if p, err := Regex(expression); err == nil && ascii {
			if _, _, ok := p.find(text); ok && !p.Sieve.Passes(raw) {
				t.Errorf("the expression is stopped in %s", raw)
			}
		}
	})
}

func BenchmarkSieve(b *testing.B) {
	raw := slices.Repeat(shop().Bytes(), 20)
	sieve := Literal("EADDRNOTAVAIL").Sieve
	b.SetBytes(int64(len(raw)))
	for b.Loop() {
		sieve.Passes(raw)
	}
}

func TestEveryFileOfAPatchIsEdited(t *testing.T) {
	s := st.New("patch", "/home/dev/shop", analyzetest.Now.Add(-time.Hour))
	s.User("go")
	s.Run(st.Reply{}, st.Step{Tool: "apply_patch", Args: st.Object("input", "*** Update File: a.go\n+// see c.go\n*** Add File: lib/b.go\n+x")})
	s.Run(st.Reply{}, st.Step{Tool: "edit", Args: st.Object("file_path", "@a.go", "old_string", "x", "new_string", "y")})
	s.Run(st.Reply{}, st.Step{Tool: "edit", Args: st.Object("path", "d.go", "input", "§d.go\n≔1ab\nx\n§e.go\n≔2cd\ny")})
	for path, want := range map[string][]int{"/home/dev/shop/a.go": {3, 5}, "e.go": {7}, "lib": {3}, "c.go": nil} {
		if got := lines(t, Query{Edited: NewPath(path)}, s); !slices.Equal(got, want) {
			t.Errorf("%s: lines %v, want %v", path, got, want)
		}
	}
}

func TestLearningStopsOnceAnOrdinaryWordIsCommon(t *testing.T) {
	for word, want := range map[string]int{"error": 2, "Zq7xT2mKp9Lw": 4} {
		var sessions []*st.Session
		for i := range 4 {
			s := st.New(fmt.Sprint("s", i), "/home/dev/shop", analyzetest.Now.Add(time.Duration(i-9)*time.Hour))
			for range commonAfter / 2 {
				s.Bash(st.Bash{Command: "make", Output: "an " + word + " here"}) // always in doubt
			}
			sessions = append(sessions, s)
		}
		f, learned := Finder{Query: Query{Text: Literal(word)}}, 0
		analyzetest.History(t, sessions...).Scan(&f)
		f.Verify(Rereader{Secrets: func(*record.Session) *redact.Redactor { learned++; return nil }})
		if learned != want {
			t.Errorf("%s: learned from %d sessions, want %d", word, learned, want)
		}
	}
}
