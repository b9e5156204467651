package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"
)

func descendantFile(t testing.TB, name string) string {
	return filepath.Join(repoRoot(t), "cli", "testdata", "descendants", name+".jsonl")
}

// wantJSON takes pairs such as "tokens.total=12", separated by semicolons.
func wantJSON(t *testing.T, sh shell, want string, args ...string) {
	t.Helper()
	out := sh.ok(t, append(args, "--json")...).Stdout
	for pair := range strings.SplitSeq(want, "; ") {
		at := strings.LastIndex(pair, "=")
		if got := gjson.Get(out, pair[:at]).String(); got != pair[at+1:] {
			t.Errorf("%s: %s is %q, want %q", args[0], pair[:at], got, pair[at+1:])
		}
	}
}

func TestDescendants(t *testing.T) {
	for _, c := range []struct{ command, files, want string }{
		{"stats", "omp", "tokens.total=12240; cost=0.09; session.name=Berth list; session.model=openrouter/openai/gpt-5"},
		{"stats", "omp", `models.#(key=="anthropic/claude-haiku-4-5").tokens.total=220; uncounted.tokens.total=0`},
		{"context", "omp", "total=3010"},
		{"cache", "omp", "missCount=0"},
		{"usage", "omp omp-fork", "tokens.total=12345; cost=0.12; unpricedTokens=0"},
		{"tree", "omp omp-fork", "roots.#=1"},
		{"stats", "gajae", "tokens.total=1070; session.name=Tide tables; entries.branches=0; uncounted.tokens.total=0"},
		{"stats", "senpi", "tokens.total=77; session.model=openrouter/openai/gpt-5"},
		{"usage", "prime", "tokens.total=609; cost=0.13; ledger.delegated.tokens.total=99; uncounted.tokens.total=0"},
		{"usage", "prime-fork", "tokens.total=609; cost=0.13"},
		{"usage", "prime prime-fork", "tokens.total=609; cost=0.13"},
		{"usage", "prime prime-fork prime-child", "tokens.total=609; ledger.delegated.tokens.total=0; uncounted.tokens.total=0"},
		{"context", "openclaw", "total=2510; model=anthropic/claude-sonnet-4-6"},
		{"cache", "openclaw", "missCount=0"},
		{"stats", "openclaw", "tokens.total=10520; models.#=1"},
	} {
		t.Run(c.command+" "+c.files, func(t *testing.T) {
			args := []string{c.command}
			for name := range strings.FieldsSeq(c.files) {
				args = append(args, descendantFile(t, name))
			}
			wantJSON(t, shell{}, c.want+"; warnings.#=0", args...)
		})
	}
}

func TestUncountedUsage(t *testing.T) {
	file := descendantFile(t, "unknown")
	backup := putFile(t, filepath.Join(t.TempDir(), "backup.jsonl"), fileText(t, file))
	// 2 in an unknown entry, 30 in details, 400 on a custom message and 5000 in a record with no id.
	wantJSON(t, shell{}, "tokens.total=117; uncounted.tokens.total=5432; uncounted.cost=0.21; warnings.#=0", "usage", file, backup)
	wantJSON(t, shell{}, "uncounted.tokens.total=0", "usage", file, "--since", "2026-07-09")
	wantJSON(t, shell{}, `findings.#(check=="uncounted")#.line=[4,5,8,9]`, "doctor", file)
	if out := (shell{}).ok(t, "usage", file).Stdout; !strings.Contains(out, "Uncounted") {
		t.Errorf("the ledger does not show it:\n%s", out)
	}
}

func TestZeroedCopiesTakeOnlyTokensOffTheLedger(t *testing.T) {
	out := shell{}.ok(t, "usage", descendantFile(t, "omp"), descendantFile(t, "omp-fork")).Stdout
	if !strings.Contains(out, "24.6k recorded − 12.2k copies + 0 delegated = 12.3k tokens") || !strings.Contains(out, "12.3k  $0.1200") {
		t.Errorf("wrong ledger in:\n%s", out)
	}
}

func TestDescendantsExport(t *testing.T) {
	for name, want := range map[string]string{
		"omp": "tokens.total=12240", "gajae": "tokens.total=1070", "prime": "tokens.total=609", "openclaw": "models.#=1", "unknown": "tokens.total=117",
	} {
		for _, keep := range []string{"conversation", "metadata"} {
			out := filepath.Join(t.TempDir(), "out.jsonl")
			shell{}.ok(t, "export", descendantFile(t, name), "--keep", keep, "-o", out)
			wantJSON(t, shell{}, want+"; warnings.#=0", "stats", out)
			text := fileText(t, out)
			if strings.Contains(text, "pinned-account") || strings.Contains(text, "credential_pin") {
				t.Errorf("%s keeps the credential pin", keep)
			}
			if titled := strings.Contains(text, "Berth list"); titled != (name == "omp" && keep == "conversation") {
				t.Errorf("%s of %s: has the title: %v", keep, name, titled)
			}
		}
	}
}

func TestDescendantFolders(t *testing.T) {
	sh := shell{Home: t.TempDir(), Vars: map[string]string{"PI_CONFIG_DIR": ".other", "SENPI_CODING_AGENT_DIR": "~/moved"}}
	fixture := func(name string) string { return fileText(t, descendantFile(t, name)) }
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	for path, text := range map[string]string{
		".other/profiles/work/agent/sessions/-harbor/a.jsonl": fixture("omp"),
		".gjc/agent/sessions/v2-0/b.jsonl":                    fixture("gajae"),
		"moved/sessions/--harbor--/c.jsonl":                   fixture("senpi"),
		".prime/agent/sessions/d.jsonl":                       fixture("prime"),
		".openclaw/agents/main/sessions/e.jsonl.zst":          string(encoder.EncodeAll([]byte(fixture("openclaw")), nil)),
		".openclaw/agents/main/sessions/e.trajectory.jsonl":   fixture("unknown"),
		".openclaw/agents/main/agent/openclaw-agent.sqlite":   "SQLite format 3\x00\x10\x00\x01\x01",
	} {
		path = filepath.Join(sh.Home, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		putFile(t, path, text)
	}
	wantJSON(t, sh, "tokens.total=0", "usage")
	wantJSON(t, sh, `tokens.total=24516; warnings.#=1; warnings.#(message%"*export-trajectory*").code=unknown-format`, "usage", "--descendants")
	if out := sh.run(t, "context"); !strings.Contains(out.Stderr, "--descendants") {
		t.Errorf("context gives no hint: %s", out.Stderr)
	}
	hint := strings.Join(strings.Fields(sh.ok(t).Stdout), " ")
	for _, want := range []string{"oh-my-pi", "gajae-code", "senpi", "Prime Agent", "OpenClaw", "--descendants"} {
		if strings.Count(hint, want) != 1 {
			t.Errorf("the hint should have %q once: %s", want, hint)
		}
	}
}

func TestZstdIsRefusedClearly(t *testing.T) {
	for data, want := range map[string]string{
		"\x28\xb5\x2f\xfd\x00\xa0\x01\x00\x00": "over 128 MiB", // a window of 1 GiB
		"\x28\xb5\x2f\xfd\x00\x00\xff\xff\xff": "damaged zstd data",
	} {
		out := shell{}.run(t, "usage", putFile(t, filepath.Join(t.TempDir(), "a.jsonl.zst"), data))
		if out.Status == 0 || !strings.Contains(out.Stderr, want) {
			t.Errorf("status %d, %q; want %q", out.Status, out.Stderr, want)
		}
	}
}
