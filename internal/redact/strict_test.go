package redact

import (
	"math/rand/v2"
	"strings"
	"testing"
)

const madeUp = "q7Zx9Kq2Vb8Nw4Jt6Rm1Yc3Hd5Pf0Gs"

func TestRandomMask(t *testing.T) {
	const hex = "9f3c1a7e5b2d8046c1e9a3f7b5d20864"
	st := NewStrict(Masks{Random: true})
	for _, c := range [][2]string{
		{"use " + madeUp + " next", "use [REDACTED] next"},
		{`a\n` + madeUp + `\n`, `a\n[REDACTED]\n`},
		{"\x1b[32m" + madeUp + "\x1b[0m", "\x1b[32m[REDACTED]\x1b[0m"},
		{"https://hooks.example/services/" + madeUp + "/send", "https://hooks.example/services/[REDACTED]/send"},
		{"x Zq8vK2xW/j4Tn7+Bc1Ym9Rk/d3Hs6Pw0Lf5Gz2Vq== y", "x [REDACTED] y"},
		{"x q7Zx/9Kq2/Vb8N+w4Jt6/Rm1Yc y", "x [REDACTED] y"},
		{"2026-06-01T09-00-00-000Z_" + madeUp, "2026-06-01T09-00-00-000Z_[REDACTED]"},
		{"paste " + hex, "paste [REDACTED]"},
		{"https://api.example/v1/" + hex + hex + "/list", "https://api.example/v1/[REDACTED]/list"},
	} {
		if got := st.String(c[0]); got != c[1] {
			t.Errorf("%q became %q, want %q", c[0], got, c[1])
		}
	}
	for _, plain := range []string{
		hex + "0a1b2c3d", "md5: " + hex, hex + hex + "  app.tar.gz", "app@sha256:" + hex + hex, ".git/objects/1b/" + hex + "0a1b2c",
		"2026-06-01T09-00-00-000Z_7c1e9a3f-5b2d-4046-81e9-a3f7b5d20864.jsonl", `"integrity": "sha512-` + madeUp + "/" + madeUp + `=="`,
		"example.com/mod v1.2.3 h1:" + madeUp + "=", "toolu_01" + madeUp, "/var/folders/k2/x7q9zv4w1jt8kq3n5bc6zx2r0000gn/T/out",
		"getXMLHttpRequestV2Implementation", "TestParseUTF16LE_WithBOM_Int64", "packages/coding-agent/src/tui/v2/x86_64-pc-windows-msvc",
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789", strings.Repeat("x", 40), strings.Repeat("0a", 16),
		`"id":"PR_kwDOq7Zx9K8AAAABq2Vb8w"`, `<script nonce="` + madeUp + `">`, "/cms/" + hex + ".png", "- " + hex + hex + "  383.4KB",
		"logs/2026-06-01T09-00-00-000Z_s7c1e9a3f5b2d.jsonl", "DER_OID_SZ_c2pnb163v1", "CrashMetrics-7B203F1C-2A8D45.pma",
		"claude-sonnet-4-5-20250929", "3141592653589793238462643383279502884197169",
	} {
		if got := st.String(plain); got != plain || HoldsRandom(plain) {
			t.Errorf("%q became %q", plain, got)
		}
	}
}

func TestRandomMaskTakesNearlyAllGeneratedStrings(t *testing.T) {
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	rng, st := rand.New(rand.NewPCG(1, 2)), NewStrict(Masks{Random: true})
	for _, alphabet := range []string{lower + upper + digits, lower + upper + digits + "+/", lower + upper + digits + "-_", lower + digits, upper + digits, lower + upper, digits + "abcdef"} {
		missed := 0
		for range 1000 {
			value := make([]byte, 32)
			for i := range value {
				value[i] = alphabet[rng.IntN(len(alphabet))]
			}
			if len(st.String(string(value))) > len(Mask)+8 {
				missed++
			}
		}
		if missed > 5 {
			t.Errorf("%d of 1000 strings over %s came through", missed, alphabet)
		}
	}
}

func TestPersonalMask(t *testing.T) {
	st := NewStrict(Masks{Personal: true})
	st.LearnUsers(`{"cwd":"C:\\Users\\JDoe\\app","text":"a\n/home/dev/x"}`)
	for _, c := range [][2]string{
		{"ls /Users/ann/app /home/b.c.", "ls /Users/[user]/app /home/[user]."},
		{`C:\Users\Ann Lée\x c:\\users\\bo\\y`, `C:\Users\[user]\x c:\\users\\[user]\\y`},
		{`/mnt/c/Users/ann \\wsl$\Ubuntu\home\bo file:///var/home/cy %2Fhome%2Fdi%2Fx`, `/mnt/c/Users/[user] \\wsl$\Ubuntu\home\[user] file:///var/home/[user] %2Fhome%2F[user]%2Fx`},
		{"--home-ann-app-- --C--Users-bo-- x/home-dev-app", "--home-[user]-app-- --C--Users-[user]-- x/home-[user]-app"},
		{`jdoe staff\nJDOE jdoe_old jdoes`, `[user] staff\n[user] [user]_old jdoes`},
		{`<a.b+c@mail.corp.example>, x\njdoe@corp.example.`, `<[email]>, x\n[email].`},
		{`josé.núñez@correo.example, иван@почта.рф 田中@例え.jp jos\u00e9@b\u00fccher.example`, "[email], [email] [email] [email]"},
		{"请联系ann@corp.example获取 «zoë@corp.example»", "请联系[email]获取 «[email]»"},
		{"192.168.4.20:80 root@203.0.113.9. http://8.8.4.4/ 10.0.0.0/8", "[IP]:80 root@[IP]. http://[IP]/ [IP]/8"},
		{"[2001:db8::1]:443 fe80::1c2d:3e4f%en0 fd12:0:0:0:0:0:0:1. ::ffff:10.1.2.3", "[[IP]]:443 [IP]%en0 [IP]. ::ffff:[IP]"},
	} {
		if got := st.String(c[0]); got != c[1] {
			t.Errorf("%q became %q, want %q", c[0], got, c[1])
		}
	}
	for _, plain := range []string{
		"npm run dev", "src/home/index.ts ./home/a GET /users/42 src/Users/List.tsx --home-dir /Users/Shared /home/$USER",
		`/home/dashboard GET /home/trending <a href="/home/deals"> navigate('/home/tour') /Users/Details/5`,
		"git@host.example:a/b.git react@18.2.0 pkg@1.0.0-beta.rc icon@2x.png +@app.route @scope/pkg",
		"127.0.0.1 0.0.0.0 ::1 255.255.255.0 1.2.3 1.2.3.4.5 v1.2.3.4 Version=4.0.0.0 Chrome/120.0.0.0 lib==4.8.0.76 1.2.3.400",
		"12:30:45 2026:10:11 a4:83:e7:00:11:22 std::vector face::add x[1::2]", madeUp,
	} {
		if got := st.String(plain); got != plain {
			t.Errorf("%q became %q", plain, got)
		}
	}
}

func TestPreviewMasksBeforeItCuts(t *testing.T) {
	r := New().WithPreviews(NewStrict(Masks{Random: true}).String)
	if got := r.Preview("use "+madeUp+" and then more", 18); got != "use [REDACTED] an…" {
		t.Errorf("got %q", got)
	}
}

func TestStrictTakesAnyText(t *testing.T) {
	parts := strings.Fields(`/ \ - -- home Users C: % %2F %40 @ . : :: 2001 10 a n u [ 0m = é jdoe ` + madeUp)
	rng, st := rand.New(rand.NewPCG(3, 4)), NewStrict(Masks{Random: true, Personal: true})
	st.LearnUsers("/home/jdoe")
	for range 50_000 {
		text := ""
		for range rng.IntN(12) {
			text += parts[rng.IntN(len(parts))]
		}
		if got := st.String(text + " jdoe"); !strings.HasSuffix(got, "[user]") {
			t.Fatalf("%q became %q", text, got)
		}
	}
}
