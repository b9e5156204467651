package rewrite

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
	"piscope/internal/redact"
)

func seededBase64(n int) string {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(data)
	return base64.StdEncoding.EncodeToString(data)
}

func TestRewriteEntry(t *testing.T) {
	blob, token := seededBase64(300), "ghp_"+strings.Repeat("a1B2c3", 6)
	for _, tc := range []struct {
		name     string
		format   record.Format
		limit    int
		in, want string
		gone     string
	}{
		{name: "untouched", in: `{ "a" : [1.0, "\u00e9\ud800\\", null], "b":{} }`, want: `{"a":[1.0,"\u00e9\ud800\\",null],"b":{}}`},
		{name: "thinking", in: `{"content":[{"thinking":"hm","thinkingSignature":"s","redacted":true,"type":"thinking"}],"thinking":"high"}`,
			want: `{"content":[{"type":"thinking","thinking":""}],"thinking":"high"}`, gone: "thinking,signature"},
		{name: "signature", in: `{"textSignature":"s","text":"a"}`, want: `{"text":"a"}`, gone: "signature"},
		{name: "nested image", in: `{"details":{"x":[{"type":"image","data":"` + blob + `"}]}}`,
			want: `{"details":{"x":[{"type":"text","text":"[image removed]"}]}}`, gone: "image"},
		{name: "blob but not id", limit: 40, in: `{"id":"` + blob + `","text":"a ` + blob + ` b"}`,
			want: `{"id":"` + blob + `","text":"a [base64 removed: 400 chars] b"}`, gone: "base64"},
		{name: "wrapped blob", in: `{"text":"` + strings.Repeat(blob[:64]+`\n`, 4) + `QQ== b"}`,
			want: `{"text":"[base64 removed: 264 chars] b"}`, gone: "base64"},
		{name: "data URL", in: `{"text":"(data:image/png;base64,` + blob[:20] + `)"}`, want: `{"text":"([data URL removed])"}`, gone: "base64"},
		{name: "mask before cut", limit: 8, in: `{"text":"é é ` + token + ` z"}`, want: `{"text":"é é … [+12 chars]"}`, gone: "vendor token,long string"},
		{name: "keys", in: `{"` + token + `":1,"password":123456,"/home/ann/a":2}`,
			want: `{"[REDACTED]":1,"password":"[REDACTED]","~/a":2}`, gone: "vendor token,assignment,home directory"},
		{name: "JSON in a string", in: `{"text":"{\"thinking\":\"a \\\"b\\\"\",\"n\":1}"}`, want: `{"text":"{\"thinking\":\"\",\"n\":1}"}`, gone: "thinking"},
		{name: "deep", in: `{"data":{"a":[[[[[[[[[1]]]]]]]]]}}`, want: `{"data":{"a":[[[[[[[["[nested data removed]"]]]]]]]]}}`, gone: "deep payload"},
		{name: "wide", in: `{"data":[` + strings.Repeat("1,", 202) + `1]}`,
			want: `{"data":[` + strings.Repeat("1,", 200) + `"[3 more items removed]"]}`, gone: "wide payload"},
		{name: "delta", format: record.LoopTrace,
			in:   `{"type":"message_update","summary":"s","payload":{"message":{"role":"assistant","content":[]},"assistantMessageEvent":{"type":"thinking_end","content":"hm"}}}`,
			want: `{"type":"message_update","payload":{"message":{"role":"assistant"},"assistantMessageEvent":{"type":"thinking_end"}}}`,
			gone: "stored summary,partial message,delta text"},
		{name: "headers", format: record.JSONStream, in: `{"type":"x","headers":{"a":["b"]}}`, want: `{"type":"x","headers":{"a":["[REDACTED]"]}}`, gone: "header value"},
	} {
		var gone []string
		w := New(&record.Session{Format: tc.format, Traits: record.Traits{Trace: tc.format != record.SessionFile}, Cwd: "/home/ann/shop"},
			Options{MaxString: tc.limit, OnRemove: func(kind string) { gone = append(gone, kind) }})
		if got := string(w.Entry(nil, []byte(tc.in))); got != tc.want+"\n" || strings.Join(gone, ",") != tc.gone {
			t.Errorf("%s:\n got %s%q\nwant %s\n%q", tc.name, got, gone, tc.want, tc.gone)
		}
	}
}

func TestRewriteKeepsEveryRun(t *testing.T) {
	run := `{"agent":"scout","model":"p/m","usage":{"input":1,"cost":{"total":2}}}`
	for range 8 {
		run = `{"messages":[` + strings.Repeat(`{},`, 250) + `{"role":"toolResult","toolName":"subagent","details":{"results":[` + run + `]}}]}`
	}
	in := `{"message":{"details":{"results":[` + run + "]}}}\n"
	if got := New(&record.Session{}, Options{MaxString: 1}).Entry(nil, []byte(in)); string(got) != in {
		t.Errorf("got %s", got)
	}
}

func TestRewriteHomes(t *testing.T) {
	for _, tc := range [][3]string{
		{"/home/ann/shop", "/home/ann /home/anna /mnt/home/ann /home/ann.b /home/ann. /srv/me/x", "~ /home/anna /mnt/home/ann /home/ann.b ~. ~/x"},
		{"/home/ann", `--home-ann-shop-- file:///home/ann/a x\n/home/ann -I/home/ann`, `--~-shop-- file://~/a x\n~ -I~`},
		{`C:\Users\Ann B\x`, `c:\Users\Ann B\y C:\\Users\\Ann B C:/Users/Ann B --C--Users-Ann B-x--`, `~\y ~ ~ --~-x--`},
		{"/root/x", "/root/a /rooted src/root ./root", "~/a /rooted src/root ./root"},
		{"", "/Users/bo/a /home/ /home/cy", "~/a /home/ ~"},
	} {
		if got := New(&record.Session{Cwd: tc[0]}, Options{Home: "/srv/me/"}).Text(tc[1]); got != tc[2] {
			t.Errorf("in %s: got %s, want %s", tc[0], got, tc[2])
		}
	}
}

func TestRewriteHeader(t *testing.T) {
	s := &record.Session{Version: 1, HeaderLine: 1, ID: "s", Created: 1000, Cwd: "/home/ann/x", ParentFile: "/home/ann/p", Model: "p/a/b", Thinking: "off"}
	want := `{"type":"session","id":"s","timestamp":"1970-01-01T00:00:01.000Z","cwd":"~/x","provider":"p","modelId":"a/b","thinkingLevel":"off","branchedFrom":"~/p"}` + "\n"
	if got := string(New(s, Options{MaxString: 1}).Header(nil)); got != want {
		t.Errorf("got %s", got)
	}
	if got := string(New(s, Options{Keep: Metadata}).Header(nil)); strings.Contains(got, `"~/x"`) || strings.Contains(got, "ann") {
		t.Errorf("metadata names the workspace or the user: %s", got)
	}
	if got := New(&record.Session{Format: record.LoopTrace}, Options{}).Header(nil); got != nil {
		t.Errorf("a loop trace got the header %s", got)
	}
}

func TestRewriteLeavesValidJSON(t *testing.T) {
	parts := []string{`"`, `\`, `{"thinking":"`, `\"thinking\":\"`, `{"password":`, "1234", "}", "\n", " ", "é", "/home/ann", "token=", "data:a;base64,", seededBase64(210)}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var text strings.Builder
		for range rng.IntN(10) {
			text.WriteString(parts[rng.IntN(len(parts))])
		}
		in, _ := json.Marshal(map[string]string{"text": text.String(), text.String(): "", "id": "kept"})
		got := New(&record.Session{}, Options{MaxString: rng.IntN(40)}).Entry(nil, in)
		if !json.Valid(got) || gjson.GetBytes(got, "id").Str != "kept" {
			t.Fatalf("%s became %s", in, got)
		}
	}
}

// BenchmarkRewrite reads the session that PISCOPE_BENCH_SESSION names, or makes one up.
func BenchmarkRewrite(b *testing.B) {
	data := []byte(`{"type":"message","message":{"role":"user","content":"` + strings.Repeat(`if (a.b === \"c\") {\n\treturn d;\n}\n`, 100) + `"}}`)
	if path := os.Getenv("PISCOPE_BENCH_SESSION"); path != "" {
		var err error
		data, err = os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
	}
	w := New(&record.Session{Cwd: gjson.GetBytes(data, "cwd").Str}, Options{Home: "/home/ann"})
	b.SetBytes(int64(len(data)))
	var out []byte
	for b.Loop() {
		for line := range bytes.Lines(data) {
			out = w.Entry(out[:0], bytes.TrimSpace(line))
		}
	}
}

func TestRewriteMetadataKeepsIDsWhole(t *testing.T) {
	w := New(&record.Session{}, Options{Keep: Metadata, MaxString: 2})
	if got := w.Entry(nil, []byte(`{"type":"model_change","id":"0a1b2c3d"}`)); gjson.GetBytes(got, "id").Str != "0a1b2c3d" {
		t.Errorf("got %s", got)
	}
}

func TestRandomMaskLeavesOnlyHexadecimalUnderAChecksumsKey(t *testing.T) {
	hex := strings.Repeat("9f3c1a7e5b2d8046", 4)
	w := New(&record.Session{}, Options{Strict: redact.NewStrict(redact.Masks{Random: true})})
	got := string(w.Entry(nil, []byte(`{"x":{"sha256":"`+hex+`","other":"`+hex+`","digest":"use `+hex+`"}}`)))
	if want := `{"x":{"sha256":"` + hex + `","other":"[REDACTED]","digest":"use [REDACTED]"}}` + "\n"; got != want {
		t.Errorf("got %s", got)
	}
}
