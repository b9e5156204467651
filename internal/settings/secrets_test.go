package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// settingsWith has the given files in a directory that is both the current one and Pi's.
func settingsWith(t *testing.T, files map[string]string) *Settings {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return New(dir, dir, dir)
}

func sameSet(t *testing.T, got []string, want ...string) {
	t.Helper()
	slices.Sort(got)
	slices.Sort(want)
	if got = slices.Compact(got); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestSecrets(t *testing.T) {
	for text, want := range map[string][]string{
		"one two\r#three\r\nbWFkZXVw1w==\nMFRGG2LT====\nbWFkZXU=\npa55w0=rd\n": {"one two", "#three", "bWFkZXVw1w==", "MFRGG2LT====", "bWFkZXU=", "pa55w0=rd"},
		"\xef\xbb\xbfabcd\n":                    {"abcd"},
		"\xff\xfea\x00b\x00c\x00\xf1\x00\r\x00": {"abcñ"},
		`# the shop
PORT=3000
DEBUG=true
EMPTY=
port=8080
NODE_ENV=production
MODEL=claude-sonnet-4-5-20250929
DATA=/var/lib/shop
TOKEN_TTL=3600
PASSWORD_MAX_AGE=86400
DOOR_PASSWORD=4711
API_KEY=${OTHER}
export DB_PASSWORD='sun shine' # a comment
THING=madeUp1x9Zq # another
#OLD_TOKEN=madeUp2x9Zq
DATABASE_URL="postgres://shop:madeUp3x9Zq@localhost:5432/shop"
OPEN_SECRET="madeUp4x9Zq
SIGNING_KEY="madeUp5x9Zq
madeUp6x9Zq"
bWFkZXVw1w==
`: {
			"4711", "sun shine", "madeUp1x9Zq", "madeUp2x9Zq", "madeUp3x9Zq", "madeUp4x9Zq", "madeUp5x9Zq", "madeUp6x9Zq",
			"madeUp5x9Zq\nmadeUp6x9Zq", "bWFkZXVw1w==",
		},
	} {
		got, err := settingsWith(t, map[string]string{"list": text}).Secrets("list")
		if err != nil {
			t.Fatal(err)
		}
		sameSet(t, got, want...)
	}
}

func TestSecretsMustBeUnicode(t *testing.T) {
	for _, text := range []string{"first\rcontrase\xf1a\r", "\xff\xfea\x00\n\x00\x00\xd8b\x00"} {
		_, err := settingsWith(t, map[string]string{"list": text}).Secrets("list")
		if err == nil || !strings.HasPrefix(err.Error(), "list:2: not valid Unicode") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestCredentials(t *testing.T) {
	s := settingsWith(t, map[string]string{
		"auth.json": `{"a":{"type":"api_key","key":"madeUp01xZq","env":{"REGION":"us-east-1"}},"b":{"key":"!pass show k3y/x9"},
			"c":{"type":"oauth","access":"madeUp02xZq","refresh":"madeUp03xZq","expires":1},"d":{"key":"madeUp04xZq`,
		"models.json": `{"providers":{ // mine
			"a":{"apiKey":"ollama","baseUrl":"http://localhost:11434/v1","models":[{"id":"qwen2x5coder7b"}]},
			"b":{"apiKey":"$MY_KEY2","headers":{"X-Gate":"madeUp05xZq","anthropic-beta":"context-1m-2025-08-07"}},
			"c":{"apiKey":"made$$Up06xZq"},"d":{"apiKey":"OPENAI_API_KEY"}}}`,
		"mcp.json": `{"mcpServers":{
			"a":{"command":"npx","args":["-y","@scope/server-git@1.2.3","--token","madeUp07xZq","--api-key=madeUp08xZq",
				"--header","Authorization: Bearer madeUp09xZq","postgres://u:madeUp10xZq@db/x"],"env":{"X":"madeUp11xZq","MODE":"development"}},
			"b":{"url":"https://mcp.example/s/madeUp12xZqmadeUp/mcp?key=madeUp13xZq","headers":{"Authorization":"Bearer ${DOCS_TOKEN}"},
				"oauth":{"clientId":"my-client","clientSecret":"madeUp14xZq"}}}}`,
	})
	sameSet(t, s.Credentials(), strings.Fields(`madeUp01xZq madeUp02xZq madeUp03xZq madeUp04xZq madeUp05xZq made$Up06xZq madeUp07xZq
		madeUp08xZq madeUp09xZq madeUp10xZq madeUp11xZq madeUp12xZqmadeUp madeUp13xZq madeUp14xZq`)...)
}
