package redact

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"
)

const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

func generate(rng *rand.Rand, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return string(b)
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func quote(s string) string {
	b, _ := json.Marshal(s)
	return string(b)
}

const (
	begin = "-----BEGIN RSA " + "PRIVATE KEY-----"
	end   = "-----END RSA " + "PRIVATE KEY-----"
)

// In a shape, § stands for 36 generated letters and digits.
var shapes = map[Kind][]string{
	VendorToken: {
		"ghp_§", "github_pat_§_§", "glpat-§", "sk-ant-oat01-§", "sk-proj-§", "sk-or-v1-§", "sk-§", "AIza§", "ya29.§",
		"xoxb-12-34-§", "sk_live_§", "npm_§", "pypi-Ag§", "hf_§", "gsk_§", "xai-§", "SG.§.§", "X_TOKEN=ghp_§",
		"https://hooks.slack.com/services/T0/B0/§",
	},
	JWT: {"eyJ§.eyJ§.§", "eyJ§.eyJ§"},
	PrivateKey: {
		begin + "\n§\n§\n" + end, begin + "\r\n§\r\n§", "§\n§\n" + end, begin + " § § " + end,
		begin + "\nProc-Type: 4,ENCRYPTED\n\n§\n" + end, "1\t" + begin + "\n2\t§\n3\t§\n4\t" + end,
		"-----BEGIN PGP " + "PRIVATE KEY BLOCK-----\n\n§\n=abcd\n", `["` + begin + `","§","§"]`,
	},
	Header: {
		`curl -H "Authorization: Bearer §" localhost`, "authorization: Custom §", "Authorization: §", "Bearer §",
		`Authorization: Digest username="a", response="§"`, "X-Api-Key: §", `{"Authorization": "Token §"}`,
	},
	Cookie:        {"Cookie: a=1; sid=§", "Set-Cookie: sid=§; Path=/", "curl -b 'sid=§' x"},
	URLCredential: {"postgres://shop:§@db.example/shop", "redis://:§@db", "https://§@git.example", "amqp://u:p/#§@mq"},
	URLParameter:  {"https://a.example/?access_token=§&page=2", "/a?x=1&X-Amz-Signature=§", "/a?sv=1&sig=§", "/a?key=§"},
	Option: {
		"tool --password §", "tool --token=§", "curl -u me:§ x", "mysql -uroot -p§", `["tool","--token","§"]`,
		"run(['--api-key', '§'])", "machine a login b password §",
	},
	Assignment: {
		"export STRIPE_SECRET_KEY='§'", `{"client_secret": "§"}`, "password: §", `api_key = "§"`, `token := "§"`,
		`const apiKey: string = "§";`, `env["API_KEY"] = "§"`, "PGPASSWORD=§ psql", "'secret' => '§'", "<password>§</password>",
		"Server=a;Pwd=§;Db=b", "//a.example/:_authToken=§", "MAPS_KEY=§", "GITHUB_TOKEN_CI=§", "\nsecret: |\n  §\n  §\nb: 1",
		`{"value":"§","name":"DB_PASSWORD"}`, `{"password": "§`, "${TOKEN:-§}",
		"the password is §", "password:\n  §", "password: /§",
	},
}

func plant(rng *rand.Rand, shape string) (text string, secrets []string) {
	for strings.Contains(shape, "§") {
		secrets = append(secrets, generate(rng, 36))
		shape = strings.Replace(shape, "§", secrets[len(secrets)-1], 1)
	}
	return shape, secrets
}

func leaks(out string, secrets []string) bool {
	return slices.ContainsFunc(secrets, func(s string) bool {
		return strings.Contains(out, s[:8]) || strings.Contains(out, s[len(s)-8:])
	})
}

func TestShapesInEveryWrapping(t *testing.T) {
	nest := func(s string) string { return `{"log":` + quote("see\n"+s) + `,"n":1}` }
	wrappings := map[string]func(string) string{
		"plain":     func(s string) string { return s },
		"in text":   func(s string) string { return "before\n" + s + "\nand after" },
		"colour":    func(s string) string { return "\x1b[32m" + s + "\x1b[0m" },
		"percent":   func(s string) string { return "next=" + strings.ReplaceAll(url.QueryEscape(s), "+", "%20") },
		"string":    quote,
		"JSON":      nest,
		"JSON x3":   func(s string) string { return nest(nest(nest(s))) },
		"cut JSON":  func(s string) string { return nest(nest(s))[3:] },
		"JSON line": func(s string) string { return "got " + nest(s) + " back" },
	}
	var r *Redactor
	for kind, list := range shapes {
		for _, shape := range list {
			rng := seeded()
			for range 30 {
				text, secrets := plant(rng, shape)
				if m := r.Find(text); len(m) == 0 || m[0].Kind != kind {
					t.Errorf("Find(%q) = %v, want a %s", text, m, kind)
				}
				for name, wrap := range wrappings {
					in := wrap(text)
					out := r.String(in)
					if leaks(out, secrets) || leaks(string(r.JSON([]byte(in))), secrets) {
						t.Errorf("%s: %q leaks: %q", name, shape, out)
					}
					if json.Valid([]byte(in)) && !json.Valid([]byte(out)) {
						t.Errorf("%s: %q breaks JSON: %q", name, shape, out)
					}
				}
			}
		}
	}
}

// In these texts «» marks exactly what has to be masked.
func TestExactExtent(t *testing.T) {
	for _, marked := range []string{
		"DB_PASSWORD=«a&b(c;d!» run", "password: «swordfish»", "  password: «correct horse battery» # old",
		`password = "«two words»"`, "tool --password «x» -v", "tool --token=«x»", "curl -u a:«b» x", "API_KEY=«abc»",
		"Authorization: Basic «dTpw»", "https://x-access-token:«p4ss»@a.example/r", "Password=«hunter2»;Server=a",
		"\x1b[1mTOKEN\x1b[0m=\x1b[32m«abc123»\x1b[0m", "xxxx«ghp_§» y", "«ghp_\x1b[0m§»", "id «AKIA" + "Q2W3E4R5T6Y7U8I9».",
		"a\n«" + begin + "\n§\nQUJD»\n\nThe rest.", "«Qx\n§\nQQ==\n" + end + "»\nmore", "«" + begin + "\nMIIE»",
		`{"cmd":"export TOKEN=","b":"PASSWORD=«a1»\nls"}`, `{"a":"password=\"«x\\\"y»\" z"}`, "/a?token=«abc»&b=1",
		"sshpass -p «pw» ssh -p 22 h", "mongodb://u:«p@ss»@h/db", "sent Basic «dXNlcjpwYXNz» once",
	} {
		marked, _ = plant(seeded(), marked)
		in := strings.NewReplacer("«", "", "»", "").Replace(marked)
		before, _, _ := strings.Cut(marked, "«")
		_, after, _ := strings.Cut(marked, "»")
		want := before + Mask + after
		if got := New().String(in); got != want {
			t.Errorf("String(%q) = %q, want %q", in, got, want)
		}
	}
}

var ordinary = []string{
	"token = getToken()", "apiKey: string", "password: process.env.X", "TOKEN=$TOKEN", "tokens: 1200", "token: 1200",
	"API_KEY=<your key>", "API_KEY=your-key-here", "OPENAI_API_KEY=sk-...", `token: "${{ secrets.TOKEN }}"`,
	"PASSWORD=****", "PRIVATE_KEY=~/.ssh/id_ed25519", "token_file: /run/secrets/a1", "PWD=/home/dev", "max_tokens=4096",
	"commit 3f786850e387550fdab836ed7e6dc881de23001b", "key: 123e4567-e89b-12d3-a456-426614174000",
	"task-3f786850e387550fdab836ed7e6dc881de23001b", "f(api_key=api_key, password=pw)", "const token = await load();",
	"if (token === other) {", "Authorization: `Bearer ${token}`", "Authorization: Bearer <token>", "a Bearer token",
	`print("password: " + p + "!")`, "--api-key <key>  API key", "the --password flag", "docker run -u 1000:1000 x",
	"http://localhost:3000/@scope/a", "git@a.example:b/c.git", "ssh://git@a.example:22/b", `s.startsWith("` + begin + `")`,
	`{"jsonwebtoken": "^9.0.2", "token": "text"}`, `credentials: "include"`, "npm_config_registry_mirror_address",
	"let token=next;f({hasToken:!0})", "this.apiKey=a.key||null", "--api-key requires a model", "  --api-key      Save a key",
	"TOKEN=$(cat file)", `TOKEN=os.getenv("T")`, "Unexpected token: foo", `["password","email"]`, "mkdir -p a", "Basic usage",
	"ghp_" + strings.Repeat("x", 36), `apiKey: "ANTHROPIC_API_KEY"`, "  accessToken: refreshed.access,", `C:\new\token`,
}

func TestOrdinaryTextStays(t *testing.T) {
	for _, s := range ordinary {
		if got := New().String(s); got != s {
			t.Errorf("String(%q) = %q", s, got)
		}
	}
}

func TestSecretKey(t *testing.T) {
	for _, name := range strings.Fields("token apiKey APIKey X-Api-Key AWS_SECRET_ACCESS_KEY PGPASSWORD db_pass Set-Cookie SECRET_KEY_BASE password2") {
		if !SecretKey(name) {
			t.Errorf("%s is not taken for a secret", name)
		}
	}
	for _, name := range strings.Fields("totalTokens max_tokens tokensBefore tokenCount author key publicKey token_url passwordFile bypass monkey _") {
		if SecretKey(name) {
			t.Errorf("%s is taken for a secret", name)
		}
	}
}

func TestJSON(t *testing.T) {
	for in, want := range map[string]string{
		`{ "z": 1.50, "a": [1e3, "<é\u00e9>"] }`:                            `{"z":1.50,"a":[1e3,"<é\u00e9>"]}`,
		`{"totalTokens":9,"token":5,"secret":true,"password":null}`:         `{"totalTokens":9,"token":5,"secret":true,"password":null}`,
		`{"t\u006fken":"x","b":"y"}`:                                        `{"t\u006fken":"#","b":"y"}`,
		`{"credentials":{"type":"a","v":["b"]},"c":"d"}`:                    `{"credentials":{"type":"a","v":["#"]},"c":"d"}`,
		`[{"name":"TOKEN","value":"x"},{"name":"A","value":"x"}]`:           `[{"name":"TOKEN","value":"#"},{"name":"A","value":"x"}]`,
		`[["--token","x","y"],["Cookie","a=b"],["--password","--verbose"]]`: `[["--token","#","y"],["Cookie","#"],["--password","--verbose"]]`,
		`{"PASSWORD=abc":1,"password":123456,"a":"{\"password\": 123456}"}`: `{"PASSWORD=#":1,"password":"#","a":"{\"password\": \"#\"}"}`,
		"\ufeff\"a\xff\"\r\n":                                               "\"a\ufffd\"",
		`{"password":"abc1`:                                                 `"{\"password\":\"#"`,
		``:                                                                  `""`,
	} {
		if got, want := string(New().JSON([]byte(in))), strings.ReplaceAll(want, "#", Mask); got != want {
			t.Errorf("JSON(%s)\n got %s\nwant %s", in, got, want)
		}
	}
	deep := strings.Repeat("[", 1e5) + `{"password":"hunter2"}` + strings.Repeat("]", 1e5)
	if out := New().JSON([]byte(deep)); !json.Valid(out) || strings.Contains(string(out), "hunter2") {
		t.Error("deep JSON is not masked into valid JSON")
	}
}

func TestLiterals(t *testing.T) {
	r := New("abcd", "cdef", "abcdXYZ", "", " q\"é😀/r\r\n", "DACT", "246810")
	var wg sync.WaitGroup
	for in, want := range map[string]string{
		"1abcdef2":                        "1#2",
		"abcdXY abcdXYZ abc":              "#XY # abc",
		`{"a":"q\"\u00e9\ud83d\ude00/r"}`: `{"a":"#"}`,
		url.QueryEscape("q\"é😀/r"):        "#",
		"DACT " + Mask:                    "# #",
		`{"a":246810}`:                    `{"a":"#"}`,
	} {
		wg.Go(func() {
			if got, want := r.String(in), strings.ReplaceAll(want, "#", Mask); got != want {
				t.Errorf("String(%q) = %q, want %q", in, got, want)
			}
		})
	}
	wg.Wait()
}

func TestPreview(t *testing.T) {
	r := New()
	for _, c := range []struct {
		in   string
		n    int
		want string
	}{
		{" a \n\t b ", 3, "a b"}, {"héllo wörld", 5, "héll…"}, {"ab", 1, "…"}, {"a  b", 0, "a b"}, {"", 4, ""},
		{"PASSWORD=a", 12, "PASSWORD=[R…"},
		{"a" + strings.Repeat(" ", 1e5) + "b", 9, "a b"},
		{"TOKEN=" + strings.Repeat("a1", 1e5) + " b", 30, "TOKEN=" + Mask + " b"},
	} {
		if got := r.Preview(c.in, c.n); got != c.want {
			t.Errorf("Preview(%.20q, %d) = %q, want %q", c.in, c.n, got, c.want)
		}
	}
	rng, tail := seeded(), strings.Repeat("\nmore text", 5000)
	for _, shape := range []string{"ghp_§", "db://u:§@h", strings.Repeat("§\n", 100) + end} {
		for pad := 0; pad < 1500; pad += 7 {
			text, secrets := plant(rng, "a"+strings.Repeat(" ", pad)+"\n\n"+shape)
			if got := r.Preview(text+tail, 30); leaks(got, secrets) || utf8.RuneCountInString(got) != 30 {
				t.Fatalf("pad %d: %q", pad, got)
			}
		}
	}
}

func TestCleanStringsDoNotAllocate(t *testing.T) {
	r := New("some literal")
	for _, s := range []string{"claude-sonnet-4-5", "2026-07-03T08:00:00Z", "/home/dev/shop", "totalTokens: 12", "45%", "ls -la [a]"} {
		if n := testing.AllocsPerRun(10, func() { r.String(s) }); n != 0 {
			t.Errorf("String(%q) allocates %v times", s, n)
		}
	}
}

func FuzzRedact(f *testing.F) {
	for _, list := range shapes {
		for _, shape := range list {
			text, _ := plant(seeded(), shape)
			f.Add(text)
		}
	}
	for _, s := range ordinary {
		f.Add(s)
	}
	f.Fuzz(checkInvariants)
}

func TestInvariantsOnMixedFragments(t *testing.T) {
	rng := seeded()
	fragments := append(strings.Fields(`" " ' \ \" \n \u00 { } [ ] , : = {"a": ["a", "token" "password": 1234 password= TOKEN= ?key= a://u: @
		Cookie:a= Authorization: secret:| <secret> </secret> %22 %5C %3D ghp_ eyJ . x1 § § [REDACTED]`),
		" ", "\n", "\x1b[0m", "| token |", "name: ", "value", "(", ")", " is ", "a:5432:b:c:", "echo ", "data:\n ", "ENV ", "password", "<", ">",
		"Bearer ", " --token ", "curl -u a:", begin, end)
	for range 5000 {
		var b strings.Builder
		for range 1 + rng.IntN(12) {
			b.WriteString(fragments[rng.IntN(len(fragments))])
		}
		text, _ := plant(rng, b.String())
		checkInvariants(t, text)
	}
}

func checkInvariants(t *testing.T, s string) {
	var r *Redactor
	out := r.String(s)
	if again := r.String(out); again != out {
		t.Errorf("not idempotent: %q, then %q", out, again)
	}
	from := 0
	for _, m := range r.Find(s) {
		if m.Start < from || m.End <= m.Start || m.End > len(s) {
			t.Fatalf("bad match %v", m)
		}
		from = m.End
	}
	for _, doc := range []string{s, `{"a":` + quote(s) + `,"b":[` + quote(s) + `]}`} {
		if got := r.String(doc); json.Valid([]byte(doc)) && !json.Valid([]byte(got)) {
			t.Errorf("String(%q) is not JSON: %q", doc, got)
		}
		if got := r.JSON([]byte(doc)); !json.Valid(got) {
			t.Errorf("JSON(%q) is not JSON: %q", doc, got)
		}
	}
	if got := r.Preview(s, 9); utf8.RuneCountInString(got) > 9 {
		t.Errorf("preview too long: %q", got)
	}
}

func benchString(b *testing.B, name string, r *Redactor, s string) {
	b.Run(name, func(b *testing.B) {
		b.SetBytes(int64(len(s)))
		b.ReportAllocs()
		for b.Loop() {
			r.String(s)
		}
	})
}

func BenchmarkString(b *testing.B) {
	code := strings.Repeat("export function render(width: number): string[] {\n\tconst lines = this.text.split(\"\\n\");\n"+
		"\t// Wrap each line, and keep the colours that were set before it.\n\treturn lines.flatMap((l) => wrap(l, width));\n}\n", 4000)
	rng, literals := seeded(), make([]string, 10000)
	for i := range literals {
		literals[i] = generate(rng, 24)
	}
	benchString(b, "cell", nil, "claude-sonnet-4-5")
	benchString(b, "code", nil, code)
	benchString(b, "literals", New(literals...), code)
}

// BenchmarkRepeated shows linear time: each text runs at one speed at both sizes.
func BenchmarkRepeated(b *testing.B) {
	for i, unit := range []string{
		"token=$", "token=a.", "sk-", "eyJ", "eyJaaaaaaaaa.", "a://b:", `["`, "[{", " -p", `\`, "%25", begin, end,
		`password:"`, "cookie:a=$", "Bearer ", "<a>", "?key=", "a:b@", "data:\n", "name:token ", "|token|\n|--|\n", "a,token\n", "echo '", "$6$", "token'", "token is ", " key",
		`{"a":1}\n`, "secret: |\n ", "  - secret: |\n  $A\n", "A" + end + strings.Repeat("a1", 20),
	} {
		for _, size := range []int{1 << 16, 1 << 20} {
			benchString(b, fmt.Sprintf("%d/%d", i, size), nil, strings.Repeat(unit, size/len(unit)))
		}
	}
}

func BenchmarkPreview(b *testing.B) {
	s := strings.Repeat("some words of output\n", 5e6)
	for b.Loop() {
		New().Preview(s, 120)
	}
}

func TestKeyWithAWordLongerThanAName(t *testing.T) {
	key := "A" + strings.Repeat("b", 64)
	got := string(New().JSON([]byte(`{"password":{"` + key + `":"hunter22"}}`)))
	if want := `{"password":{"` + key + `":"[REDACTED]"}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
