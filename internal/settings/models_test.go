package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"piscope/internal/record"
)

// configured reads settings in a new home that holds files, with Pi's directory
// in agent/. HOME in a file stands for that home.
func configured(t *testing.T, files map[string]string) *Settings {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "HOME", home)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return New(home, home, "agent")
}

func TestModelPriorities(t *testing.T) {
	const id = "claude-3-opus-20240229"
	const opus = "anthropic/" + id
	stored := func(provider, id, kind string, modified int64) string {
		return fmt.Sprintf(`{%q:{"lastModified":%d,"models":[{"id":%q,"type":%q,"contextWindow":300,"cost":{"input":1,"output":2}}]}}`,
			provider, modified, id, kind)
	}
	user := func(body string) string { return `{"providers":{"anthropic":{` + body + `}}}` }
	fresh := stored("anthropic", id, "chat", 9e12)
	defined := `"models":[{"id":"` + id + `","contextWindow":400}]`
	listed := &record.Prices{Input: 15, Output: 75, CacheRead: 1.5, CacheWrite: 18.75}
	cheap := &record.Prices{Input: 1, Output: 2, CacheRead: 1.5, CacheWrite: 18.75}
	for _, c := range []struct {
		name, key, models, store string
		window                   int64
		source                   string
		prices                   *record.Prices
	}{
		{"unknown", "acme/" + id, user(defined), fresh, 0, "", nil},
		{"catalog", opus, "", "", 200000, "catalog", listed},
		{"store", opus, "", fresh, 300, "models store", cheap},
		{"stale store", opus, "", stored("anthropic", id, "", 1), 200000, "catalog", listed},
		{"not a chat model", opus, "", stored("anthropic", id, "image", 9e12), 200000, "catalog", listed},
		{"only in a stale store", "acme/a/b", "", stored("acme", "a/b", "", 1), 300, "models store", &record.Prices{Input: 1, Output: 2}},
		{"definition", opus, user(defined), fresh, 400, "models.json", nil},
		{"definition without a window", opus, user(`"models":[{"id":"` + id + `"}]`), fresh, 128000, "models.json", nil},
		{"override", opus, user(defined + `,"modelOverrides":{"` + id + `":{"contextWindow":500}}`), fresh, 500, "models.json", nil},
		{"override of some prices", opus, user(`"modelOverrides":{"` + id + `":{"cost":{"input":1,"output":2}}}`), "", 200000, "catalog", cheap},
		{"as people save it", opus, "\ufeff// mine\r\n" + user(defined+",") + "\r\n// end", "", 400, "models.json", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := configured(t, map[string]string{"agent/models.json": c.models, "agent/models-store.json": c.store})
			got := s.Model(c.key)
			if got.Window != c.window || got.WindowSource != c.source || !reflect.DeepEqual(got.Prices, c.prices) || len(s.Problems) > 0 {
				t.Errorf("got %+v, prices %+v, problems %v", got, got.Prices, s.Problems)
			}
		})
	}
}

func TestBrokenModelsFileIsReportedOnceWithoutContent(t *testing.T) {
	s := configured(t, map[string]string{"agent/models.json": "{\n// key\n\"apiKey\": hunter2\n}"})
	s.Model("a/b")
	s.Model("a/c")
	if len(s.Problems) != 1 || s.Problems[0].Line != 3 || s.Problems[0].Message != "ignored: not valid JSON" {
		t.Errorf("problems: %+v", s.Problems)
	}
}

func TestReserve(t *testing.T) {
	const override = `"modelOverrides":{"a/b":{"reserveTokens":30}}`
	for _, c := range []struct {
		name, global, project, trust string
		flag                         bool
		tokens                       int64
		enabled                      bool
		problems                     int
	}{
		{name: "default", tokens: 16384, enabled: true},
		{name: "zero", global: `"reserveTokens":0,"enabled":false`},
		{name: "override", global: `"reserveTokens":10,` + override, tokens: 30, enabled: true},
		{name: "untrusted", global: `"reserveTokens":10`, project: `"reserveTokens":20`, tokens: 10, enabled: true},
		{name: "saved trust", global: `"reserveTokens":10,"enabled":false`, project: `"reserveTokens":20`, trust: `{"HOME":true}`, tokens: 20},
		{name: "deep merge", global: override, project: `"reserveTokens":20,"enabled":false,"modelOverrides":{"a/b":{}}`, flag: true, tokens: 30},
		{name: "negative", global: `"reserveTokens":-1`, tokens: 16384, enabled: true, problems: 1},
		{name: "wrong type", global: `"reserveTokens":"1"`, tokens: 16384, enabled: true, problems: 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := configured(t, map[string]string{
				"agent/settings.json":   `{"compaction":{` + c.global + `}}`,
				"app/.pi/settings.json": `{"compaction":{` + c.project + `}}`,
				"agent/trust.json":      c.trust,
			})
			p := s.Policy("a/b", s.Abs("app"), c.flag)
			tokens, enabled := p.Reserve, p.AutoCompact
			if tokens != c.tokens || enabled != c.enabled || len(s.Problems) != c.problems {
				t.Errorf("got %d, %v, problems %v", tokens, enabled, s.Problems)
			}
		})
	}
}

func TestTrusted(t *testing.T) {
	for _, c := range []struct {
		name, trust, fallback string
		want                  bool
	}{
		{"no decision", "", "ask", false},
		{"default", "", "always", true},
		{"ancestor past a null", `{"HOME":true,"HOME/app":null}`, "never", true},
		{"nearest", `{"HOME":true,"HOME/app":false}`, "always", false},
		{"sibling with the same prefix", `{"HOME/ap":true}`, "ask", false},
		{"broken file", `{"HOME":fals`, "always", false},
	} {
		s := configured(t, map[string]string{
			"agent/trust.json":    c.trust,
			"agent/settings.json": `{"defaultProjectTrust":"` + c.fallback + `"}`,
		})
		if got := s.Trusted(s.Abs("app/src")); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

func TestUsersCaching(t *testing.T) {
	const usual = 5 * time.Minute
	for _, c := range []struct {
		name, key, providers string
		want                 record.Caching
	}{
		{"lifetimes added", "openai/gpt-5.4", `"openai":{"modelOverrides":{"gpt-5.4":{"promptCache":{"short":600,"long":7200}}}}`,
			record.Caching{Life: 10 * time.Minute, LongLife: 2 * time.Hour, Warms: true, WarmsThinking: true, Keeps: record.Keeps{Prompt: true}}},
		{"provider refuses long", "anthropic/claude-opus-4-5", `"anthropic":{"compat":{"supportsLongCacheRetention":false}}`,
			record.Caching{Life: usual, Warms: true, Smallest: 4096}},
		{"provider's API", "proxy/m", `"proxy":{"api":"anthropic-messages","models":[{"id":"m"}]}`,
			record.Caching{Life: usual, LongLife: time.Hour, LongWrites: true}},
		{"model's API", "proxy/m", `"proxy":{"api":"anthropic-messages","models":[{"id":"m","api":"google-generative-ai"}]}`, record.Caching{}},
		{"built-in provider's API", "anthropic/m", `"anthropic":{"models":[{"id":"m"}]}`,
			record.Caching{Life: usual, LongLife: time.Hour, LongWrites: true}},
		{"impossible lifetime", "google/gemini-2.5-pro", `"google":{"modelOverrides":{"gemini-2.5-pro":{"promptCache":{"short":1e300}}}}`, record.Caching{}},
	} {
		s := configured(t, map[string]string{"agent/models.json": `{"providers":{` + c.providers + `}}`})
		if got := s.Model(c.key).Caching; got != c.want || len(s.Problems) > 0 {
			t.Errorf("%s: got %+v, want %+v; problems %v", c.name, got, c.want, s.Problems)
		}
	}
}

func TestUsersListPrices(t *testing.T) {
	override := func(cost string) string { return `"modelOverrides":{"claude-haiku-5-5":{"cost":` + cost + `}}` }
	// The catalog asks $0.10 for input, and $0.50 above 100,000 tokens.
	for _, c := range []struct {
		name, provider, body string
		want                 float64 // for a million input tokens
	}{
		{"tiers outlast a new base rate", "anthropic", override(`{"input":7}`), 0.5},
		{"tiers removed", "anthropic", override(`{"input":7,"tiers":[]}`), 7},
		{"tiers replaced", "anthropic", override(`{"tiers":[{"inputTokensAbove":2e5,"input":9,"output":9,"cacheRead":9,"cacheWrite":9}]}`), 9},
		{"defined without a cost", "plan", `"models":[{"id":"claude-haiku-5-5"}]`, 0.5},
		{"registered by an extension", "plan", override(`{"input":3,"output":4}`), 3},
	} {
		s := configured(t, map[string]string{"agent/models.json": fmt.Sprintf(`{"providers":{%q:{%s}}}`, c.provider, c.body)})
		prices := s.Model(c.provider + "/claude-haiku-5-5").ListPrices
		if prices == nil || prices.Cost(&record.Usage{Input: 1e6}).Total != c.want {
			t.Errorf("%s: prices %+v, want $%v; problems %v", c.name, prices, c.want, s.Problems)
		}
	}
}

func TestAProxysModelHasItsMakersPricesOnlyForEstimates(t *testing.T) {
	s := configured(t, nil)
	if m := s.Model("my-proxy/claude-3-opus-20240229"); m.MakersPrices == nil || m.MakersPrices.Input != 15 || m.ListPrices != nil || m.Window != 0 {
		t.Errorf("got %+v", m)
	}
	if m := s.Model("my-proxy/homemade"); m.MakersPrices != nil {
		t.Errorf("a model that no maker has costs %+v", m.MakersPrices)
	}
}
