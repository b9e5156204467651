package redact

import (
	"strings"
	"testing"
)

func TestDistinctive(t *testing.T) {
	const words = `postgres development changeme my-app localhost postgresql minioadmin my_secret_key Administrator
		toolResult cacheWrite1h PRODUCTION us-east-1 127.0.0.1 localhost:5432 mySecretKey contraseña k8s-cluster
		elasticsearch OPENAI_API_KEY ab1Cd2 example.com 192.168.100.200 my-app-prod-2024`
	for word := range strings.FieldsSeq(words) {
		if Distinctive(word) {
			t.Errorf("%q would be masked everywhere", word)
		}
	}
	const secrets = `Summer2024! hunter22 xkqjzvbwpt aBcDeFgHiJ p@ssword 4f9a0c7e1b2d 839201746512 correct-horse-battery-staple
		3f2b8c1e-7a4d-4e9b-9c55-0d1e2f3a4b5c plum-Tiger-7731-moth`
	for secret := range strings.FieldsSeq(secrets) {
		if !Distinctive(secret) {
			t.Errorf("%q is taken for a word", secret)
		}
	}
}

func TestLiteralsSpareStructure(t *testing.T) {
	const key = "madeUp0Key1For2This3Test"
	r := New("Result", "2026", "ab12cd34", "parent", key)
	for in, want := range map[string]string{
		`{"type":"m","id":"ab12cd34","parentId":"` + key + `","timestamp":"2026-01-02","message":{"role":"toolResult","text":"Result 2026"}}`: `{"type":"m","id":"ab12cd34","parentId":"#","timestamp":"2026-01-02","message":{"role":"toolResult","text":"# #"}}`,
		`{"type":"toolCall","arguments":{"id":"ab12cd34","parent":[{"type":"2026"}]}}`:                                                        `{"type":"toolCall","arguments":{"id":"#","#":[{"type":"#"}]}}`,
		`{"id":"ab12cd34"}`: `{"id":"#"}`,
	} {
		if got := strings.ReplaceAll(string(r.JSON([]byte(in))), Mask, "#"); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
