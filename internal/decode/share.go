package decode

import (
	"cmp"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// share reads the member record.ShareKey.
func (d *Decoder) share(raw []byte) *record.Share {
	v := gjson.ParseBytes(raw)
	if !v.IsObject() {
		return nil
	}
	usage := func(of gjson.Result) record.Usage {
		d.reset([]byte(of.Get("usage").Raw))
		u, _ := d.usage()
		return u
	}
	s := &record.Share{Copy: v.Get("copy").Bool(), Own: usage(v)}
	for _, run := range objects(v.Get("delegated")) {
		model := cmp.Or(run.Get("model").Str, record.NoModel)
		s.Delegated = append(s.Delegated, record.Charge{Source: record.FromDelegated, Model: model, Usage: usage(run)})
	}
	return s
}
