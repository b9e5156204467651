package decode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/tidwall/gjson"
)

// EvidenceVersion is the newest format of evidence file. Those of SuPi's
// collector have the same number, or none.
const EvidenceVersion = 1

// maxEvidenceValues bounds memory, since an empty record takes a hundred times its bytes.
const maxEvidenceValues = 2_000_000

// Evidence returns the JSON of a file of saved retrospectives, piscope's or the
// SuPi collector's. For any other file it returns nil and reads only the start.
func Evidence(raw io.Reader) ([]byte, error) {
	text, err := PlainText(raw)
	if err != nil {
		return nil, err
	}
	const headSize = 64 << 10
	// A read error here comes up again for whoever reads the file to its end.
	head, _ := io.ReadAll(io.LimitReader(text, headSize))
	if !startsEvidence(head) {
		return nil, nil
	}
	data, err := io.ReadAll(&limited{text: io.MultiReader(bytes.NewReader(head), text), limit: MaxSaved})
	if err != nil {
		return nil, err
	}
	if bytes.Count(data, []byte("{"))+bytes.Count(data, []byte(",")) > maxEvidenceValues {
		return nil, fmt.Errorf("the evidence file has over %d commas and braces; save a shorter period", maxEvidenceValues)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(struct{}))); ok {
		line := 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
		return nil, fmt.Errorf("the evidence file is damaged at line %d: %w", line, syntax)
	}
	top := fields(gjson.ParseBytes(data))
	if v := top["version"]; v.Num > EvidenceVersion {
		return nil, fmt.Errorf("the evidence file has version %s, and this piscope reads up to %d; upgrade it", v.Raw, EvidenceVersion)
	}
	if !top["records"].IsArray() {
		return nil, errors.New("the evidence file has no list of records")
	}
	return data, nil
}

// startsEvidence looks at the keys of the first object, which may be cut short.
func startsEvidence(head []byte) bool {
	f := fields(gjson.ParseBytes(head))
	return !f["type"].Exists() && f["filters"].IsObject()
}
