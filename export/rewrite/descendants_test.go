package rewrite_test

import (
	"testing"

	"github.com/tidwall/gjson"

	"piscope/export/rewrite"
	"piscope/internal/record"
)

func TestMetadataKeepsEvictedSizesAndActivatedTools(t *testing.T) {
	line := []byte(`{"type":"message","id":"a","message":{"role":"toolResult","toolName":"search_tool_bm25","content":[],` +
		`"details":{"query":"private","activated_tools":["browser"]}},"evictedContent":{"reason":"private","payloads":{` +
		`"message.content.2.arguments.private":{"originalChars":5000,"sha256":"private"},` +
		`"message.content.2.arguments.other":{"originalChars":70},"private":{"originalChars":1}}}}`)
	const want = `[{"payloads":{"message.content.2.0":{"originalChars":5000},"message.content.2.1":{"originalChars":70}}},{"activated_tools":["browser"]}]`
	for pass := range 2 {
		line = rewrite.MetadataLine(record.SessionFile, line)
		if got := gjson.GetBytes(line, "[evictedContent,message.details]").Raw; got != want {
			t.Errorf("pass %d: %s", pass, got)
		}
	}
}
