package rewrite

import (
	"strings"

	"github.com/tidwall/gjson"

	"piscope/internal/redact"
)

// Across masks the secrets that are split over the texts of one message.
func (w *Rewriter) Across(texts []string) []string {
	return w.o.Redactor.Across(texts, func(kind redact.Kind, _ string) { w.removed(string(kind)) })
}

// withoutSplitSecrets applies Across to each list of text blocks in a line.
func (w *Rewriter) withoutSplitSecrets(line string) string {
	const key = `"text"`
	if strings.Count(line, key) < 4 { // each block has it as its type and as a key
		return line
	}
	e := splice{s: line}
	w.maskLists(&e, gjson.Parse(line), 0)
	return e.result()
}

func (w *Rewriter) maskLists(e *splice, v gjson.Result, depth int) {
	const deepest = 24 // each level parses what it holds again
	if v.Type != gjson.JSON || depth > deepest {
		return
	}
	var items []gjson.Result
	var texts []string
	v.ForEach(func(_, item gjson.Result) bool {
		text := ""
		if v.IsArray() && item.IsObject() && item.Get("type").Str == "text" {
			item = item.Get("text")
			if isText(item) {
				text = unquote(item.Raw)
			}
		}
		items, texts = append(items, item), append(texts, text)
		return true
	})
	for i, masked := range w.Across(texts) {
		if item := items[i]; masked != texts[i] {
			e.replace(item.Index, item.Index+len(item.Raw), string(appendQuoted(nil, masked)))
		} else {
			w.maskLists(e, item, depth+1)
		}
	}
}
