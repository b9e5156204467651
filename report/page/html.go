package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html"
	"io"
	"io/fs"
	"strings"

	"piscope/analyze"
	"piscope/internal/redact"
	"piscope/render"
)

//go:embed assets
var assets embed.FS

// Write writes a report as one file that makes no request. The data is
// masked like any JSON, and the scripts only ever put it in the page as text.
// scrub then has the last word on every string.
func Write(w io.Writer, page Data, r *redact.Redactor, scrub func(string) string) error {
	data, err := embeddedJSON(page, r, scrub)
	if err != nil {
		return err
	}
	payloads, err := embeddedJSON(analyze.OrZero(page.Session).Payloads, r, scrub)
	if err != nil {
		return err
	}
	frame, err := assets.ReadFile("assets/page.html")
	if err != nil {
		return err
	}
	style, err := joinAssets("assets/*.css")
	if err != nil {
		return err
	}
	script, err := joinAssets("assets/*.js")
	if err != nil {
		return err
	}
	script = "'use strict';\n" + script + "\nstart();\n"
	policy := fmt.Sprintf("default-src 'none'; script-src '%s'; style-src '%s'; img-src data:; base-uri 'none'; form-action 'none'", digest(script), digest(style))
	// One pass, so that a title which holds a placeholder stays as it is.
	_, err = strings.NewReplacer("{{policy}}", policy, "{{title}}", html.EscapeString(render.Clean(scrub(r.String(page.Title)))),
		"{{style}}", style, "{{data}}", data, "{{payloads}}", payloads, "{{script}}", script).WriteString(w, string(frame))
	return err
}

// embeddedJSON has no < in it, so it cannot close its element or open a comment.
func embeddedJSON(v any, r *redact.Redactor, scrub func(string) string) (string, error) {
	data, err := render.PageJSON(v, r, scrub)
	return strings.ReplaceAll(string(data), "<", `\u003c`), err
}

// joinAssets joins files in the order of their names. A browser hashes text
// with its line ends as LF, whatever a checkout made of them.
func joinAssets(pattern string) (string, error) {
	names, err := fs.Glob(assets, pattern)
	var joined strings.Builder
	for _, name := range names {
		content, err := assets.ReadFile(name)
		if err != nil {
			return "", err
		}
		joined.WriteString(strings.ReplaceAll(string(content), "\r\n", "\n"))
	}
	return joined.String(), err
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
