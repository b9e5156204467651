package settings

import (
	"math"
	"slices"
	"strings"
	"testing"

	"piscope/internal/record"
)

// FuzzSettings reads one text as each of Pi's files. Prices stay fit to add up, and warnings point into the file.
func FuzzSettings(f *testing.F) {
	for _, rate := range []string{"3", "1e308", "1e-320"} {
		f.Add(`{"providers":{"p":{"apiKey":"k","models":[{"id":"m","cost":{"input":` + rate + `,"output":1,"cacheRead":0,"cacheWrite":0}},]}}} // c`)
	}
	f.Add(`{"p":{"type":"api_key","key":"k","lastModified":1,"models":[{"id":"m","contextWindow":5}]}}`)
	f.Add(`{"sessionDir":"~/s","compaction":{"enabled":true,"reserveTokens":5,"keepRecentTokens":-1}}`)
	f.Fuzz(func(t *testing.T, text string) {
		s := settingsWith(t, map[string]string{"settings.json": text, "models.json": text, "models-store.json": text, "auth.json": text})
		s.Credentials()
		s.Policy("p/m", s.Cwd, true)
		if prices := s.Model("p/m").Prices; prices != nil {
			if cost := prices.Cost(&record.Usage{Input: 1e12, Output: 1e12}).Total; cost < 0 || math.IsInf(cost, 0) || math.IsNaN(cost) {
				t.Fatalf("%+v give a cost of %v", prices, cost)
			}
		}
		for _, p := range s.Problems {
			if p.Code != record.BadConfig || p.Line < 0 || p.Line > strings.Count(text, "\n")+2 {
				t.Fatalf("got %+v", p)
			}
		}
	})
}

func TestCommentedFileOfEndlessDepth(t *testing.T) {
	s := settingsWith(t, map[string]string{"models.json": strings.Repeat("[", 8<<20)})
	if s.Model("p/m"); len(s.Problems) != 1 || !strings.Contains(s.Problems[0].Message, "over 100000 commas") {
		t.Errorf("got %+v", s.Problems)
	}
}

// FuzzSecrets adds any text to a .env file, whose first secret must not be lost.
func FuzzSecrets(f *testing.F) {
	f.Add("A_KEY=\"one\\\"\ntwo\" # c\n# B_KEY='open\nexport C=`x`;")
	f.Fuzz(func(t *testing.T, more string) {
		const secret = "Zq81-ample-Kx72"
		got, err := settingsWith(t, map[string]string{"list": "API_KEY='" + secret + "'\n" + more}).Secrets("list")
		if err == nil && !slices.Contains(got, secret) {
			t.Fatalf("got %q", got)
		}
	})
}
