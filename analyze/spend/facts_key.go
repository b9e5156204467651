package spend

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strings"

	"piscope/analyze/work"
	"piscope/internal/record"
)

// A factKey is 128 bits of SHA-256. Tables written by different releases are
// pooled, so what goes into a key must not change.
type factKey [16]byte

func (k factKey) String() string { return hex.EncodeToString(k[:]) }

// keyParts is the input of a key, encoded so that no two lists of parts are alike.
type keyParts []byte

func keyOf(domain string) keyParts { return make(keyParts, 0, 256).text(domain) }

func (k factKey) child(domain string) keyParts { return append(keyOf(domain), k[:]...) }

func (p keyParts) text(parts ...string) keyParts {
	for _, s := range parts {
		p = append(p.numbers(int64(len(s))), s...)
	}
	return p
}

func (p keyParts) numbers(parts ...int64) keyParts {
	for _, n := range parts {
		p = binary.AppendVarint(p, n)
	}
	return p
}

func (p keyParts) sum() factKey {
	sum := sha256.Sum256(p)
	return factKey(sum[:16])
}

// entryKeys names entries by what every copy of them keeps: no text, path,
// line or session.
type entryKeys struct {
	at    int64
	twins map[factKey]int64 // how often each key occurred in the millisecond at
}

// next is the key of e, which must follow the entries given before.
func (k *entryKeys) next(e *work.Step) factKey {
	u := &e.Usage
	p := keyOf("entry").text(string(e.Kind), string(e.Role), e.Subtype, e.BilledModel, lastingID(e.Entry), callStem(e.CallID)).
		numbers(e.Time, e.Started, u.Input, u.Output, u.CacheRead, u.CacheWrite)
	for i := range e.Blocks {
		if b := &e.Blocks[i]; b.Kind == record.CallBlock {
			p = p.text(callStem(b.CallID))
		}
	}
	if k.twins == nil {
		k.twins = make(map[factKey]int64)
	}
	if e.Time != k.at {
		k.at = e.Time
		clear(k.twins)
	}
	key := p.sum()
	k.twins[key]++
	if k.twins[key] > 1 {
		return key.child("twin").numbers(k.twins[key]).sum()
	}
	return key
}

// lastingID is the id of e, unless e may date from version 1: each migration
// makes up new ids. That version had no durations, and spend only on replies.
func lastingID(e *record.Entry) string {
	switch {
	case e.Session.TotalsOnly:
		return e.Session.ID
	case e.Timed, e.Role != record.Assistant && (e.HasUsage || len(e.Runs) > 0):
		return e.ID
	}
	return ""
}

// callStem drops the item id that some providers append to a call id. It can be
// a long blob, which an export removes.
func callStem(id string) string {
	stem, _, _ := strings.Cut(id, "|")
	return stem
}

// runFactKey names the run at an index of the entry whose key is holder.
func runFactKey(holder factKey, index int, run *record.AgentRun) factKey {
	if run.Key == "" {
		return holder.child("run").numbers(int64(index)).sum()
	}
	key := run.Key
	if spend, ok := strings.CutPrefix(key, run.File); ok && run.File != "" {
		// An export rewrites the start of a path. Its end is run id, index and file name.
		parts := strings.Split(record.SlashPath(run.File), "/")
		key = strings.Join(parts[max(len(parts)-3, 0):], "/") + spend
	}
	return keyOf("run").text(run.Origin, key).sum()
}

// chargeKeys appends a key for each of e.Charges. Those come in a fixed order:
// the entry's own usage, the runs that it does not bill, a retrospective, then what
// a revision adds to an earlier reply.
func chargeKeys(keys []factKey, e *work.Step, own factKey) []factKey {
	if e.HasUsage || e.Role == record.Assistant {
		keys = append(keys, own)
	}
	for i := range e.Runs {
		if run := &e.Runs[i]; run.Charged() && !run.Billed {
			keys = append(keys, runFactKey(own, i, run))
		}
	}
	if e.Retro != nil {
		keys = append(keys, keyOf("retro").text(e.Retro.Ref).sum())
	}
	if len(keys) < len(e.Charges) {
		keys = append(keys, keyOf("revision").text(e.ID).numbers(e.Time, e.Charges[len(keys)].Usage.Tokens()).sum())
	}
	return keys
}

// sessionFactKey is nil for a file whose header has no id.
func sessionFactKey(s *record.Session) *string {
	if s.ID == "" {
		return nil
	}
	return new(keyOf("session").text(s.ID).numbers(s.Created).sum().String())
}
