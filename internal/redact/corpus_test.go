package redact

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func corpus(t *testing.T, name string) []string {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(string(data)), "\n")[1:]
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n")
	}
	return lines
}

func eachLine(format string) func(string) string {
	return func(s string) string {
		lines := strings.Split(s, "\n")
		for i, line := range lines {
			lines[i] = fmt.Sprintf(format, i+9, line)
		}
		return strings.Join(lines, "\n")
	}
}

// carriers are what tools add to the text of a file.
var carriers = map[string]func(string) string{
	"plain":    func(s string) string { return s },
	"CRLF":     eachLine("%[2]s\r"),
	"cat -n":   eachLine("%6d\t%s"),
	"diff":     eachLine("+%[2]s"),
	"edit":     eachLine("-%3d %s"),
	"grep -n":  eachLine("conf/a.txt:%d:%s"),
	"grep -C":  eachLine("conf/a.txt-%d-%s"),
	"logs":     eachLine("web-1  | %[2]s"),
	"colour":   eachLine("\x1b[32m+%[2]s\x1b[m"),
	"JSON":     func(s string) string { return `{"stdout":` + quote(s) + "}" },
	"JSON cat": func(s string) string { return quote(eachLine("%6d\t%s")(s)) },
}

func TestFormsUnderEveryCarrier(t *testing.T) {
	rng, r := seeded(), New()
	for _, form := range corpus(t, "secrets.txt") {
		values := []string{
			generate(rng, 22), fmt.Sprintf("%016x%016x%08x", rng.Uint64(), rng.Uint64(), rng.Uint32()),
			"fade1234-0bad-4000-8000-00000000fa4e", "Madeup2026!", "Mad3(up!Q9", "$adeUp#S3c!",
		}
		for _, value := range values {
			for name, carry := range carriers {
				out := r.String(carry(strings.Replace(form, "§", value, 1)))
				if strings.Contains(out, value[:5]) || strings.Contains(out, value[len(value)-5:]) || !strings.Contains(out, Mask) || out == Mask {
					t.Errorf("%q under %s: %q", form, name, out)
					break
				}
			}
		}
	}
}

func TestLookAlikesUnderEveryCarrier(t *testing.T) {
	for _, text := range corpus(t, "ordinary.txt") {
		for name, carry := range carriers {
			if out := New().String(carry(text)); out != carry(text) {
				t.Errorf("%q under %s: %q", text, name, out)
				break
			}
		}
	}
}

func TestFormsWithAShapeOfTheirOwn(t *testing.T) {
	for in, want := range map[string]string{
		"MAIL_PASS=made up words here\nA=1":        "MAIL_PASS=#\nA=1",
		"export MAIL_PASS=made up words":           "export MAIL_PASS=#",
		"DB_PASSWORD_REPLICA=madeup":               "DB_PASSWORD_REPLICA=#",
		"PGPASSWORD=madeup psql shop":              "PGPASSWORD=# psql shop",
		"     3\tpassword: madeup":                 "     3\tpassword: #",
		"1\tsecret: |\n2\t  made up\n3\tport: 1":   "1\tsecret: |\n2\t  #\n3\tport: 1",
		"shop:$apr1$m4d3Up$M4d3uPm4D3upM4d3uP00/":  "shop:#",
		"bot 1234567890:AAm4d3UpM4d3uPm4D3upM4d3u": "bot 1234567890:#",
		"a: LS0tLS1CRUdJTiBQUklWQVRFIEtFWS0tLS0t":  "a: #",
	} {
		if got, want := New().String(in), strings.ReplaceAll(want, "#", Mask); got != want {
			t.Errorf("String(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestFormsCutAnywhere(t *testing.T) {
	for _, form := range corpus(t, "secrets.txt") {
		text := strings.Replace(form, "§", "Madeup2026!", 1)
		for i := range len(text) {
			checkInvariants(t, text[:i])
			checkInvariants(t, text[i:])
		}
	}
}
