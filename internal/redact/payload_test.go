package redact

import "testing"

func TestPayload(t *testing.T) {
	const m, o = `"` + Mask + `"`, `"` + Omitted + `"`
	for _, c := range []struct{ name, in, want string }{
		{"plain", `{ "b": 1.50, "a": [true, null, {}, []] }`, `{"b":1.50,"a":[true,null,{},[]]}`},
		{"headers", `{"headers":{"a":"x","b":["y",2]},"status":200}`, `{"headers":{"a":` + m + `,"b":[` + m + `,` + m + `]},"status":200}`},
		{"nested and escaped", `[{"r":{"\u0048eaders":"a\"b\\"}}]`, `[{"r":{"\u0048eaders":` + m + `}}]`},
		{"suffix", `{"responseHeaders":{"delta":1}}`, `{"responseHeaders":{"delta":` + m + `}}`},
		{"a value is no key", `["headers","x"]`, `["headers","x"]`},
		{"delta", `{"delta":"half","n":{"delta":3}}`, `{"delta":` + o + `,"n":{"delta":3}}`},
		{"secret", `{"password":"hunter` + `2hunter2"}`, `{"password":` + m + `}`},
		{"scalar", `12`, `12`},
		{"invalid", `{"headers":{"a":"x"`, `null`},
		{"empty", ``, `null`},
	} {
		if got := string(New().Payload([]byte(c.in))); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
