package decode

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// The records that programs derived from Pi add. They share Pi's header, and its
// version numbers, so a record is told by its type and never by its file.
//
// Of a header patch only the title is read, not a new workspace. Usage that an entry
// patch adds to a reply is uncounted.
const (
	OmpTitle         record.Kind = "title"
	OmpTitleChange   record.Kind = "title_change"
	OmpSideCall      record.Kind = "model_usage"
	OmpClear         record.Kind = "reset_boundary"
	OmpCredentialPin record.Kind = "credential_pin"
	GajaeHeaderPatch record.Kind = "header_patch"
	GajaeEntryPatch  record.Kind = "entry_patch"
	PrimeChildUsage  record.Kind = "child_usage_attributed"
	OpenClawReset    record.Kind = "reset"
)

// DescendantToolSearch is the tool with which a model of oh-my-pi or gajae-code adds to its tools.
const DescendantToolSearch = "search_tool_bm25"

// bookkeeping is the kind of a reply that no model wrote.
const bookkeeping record.Kind = "bookkeeping"

// descendant puts a descendant's record in Pi's terms.
func (d *Decoder) descendant(e *Entry, f *entryFields) {
	field := func(path string) gjson.Result { return gjson.GetBytes(e.Raw, path) }
	patched := func(key string) gjson.Result {
		if field("patch").IsObject() {
			return field("patch." + key)
		}
		return field(key)
	}
	switch e.Kind {
	case OmpTitle, OmpTitleChange:
		d.rename(e, field("title"))
	case OmpSideCall:
		e.Kind, f.kind = record.UsageEntry, field("purpose").Str
		d.interpret(e, f)
	case OmpClear, OpenClawReset:
		e.Clears = true
	case GajaeHeaderPatch:
		d.rename(e, patched("title"))
	case GajaeEntryPatch:
		d.gajaePatch(e, cmp.Or(field("entryId").Str, e.Ref), patched("message"))
	case PrimeChildUsage:
		if total := d.usageOf(field("aggregateUsage")); total != nil {
			e.Revision = &Revision{Total: *total, Children: true}
		}
	}
}

// ompSkill makes a prompt of the message in which oh-my-pi stores a /skill: command that the user typed.
func ompSkill(e *Entry, attribution string) {
	if e.Subtype == record.SkillPrompt && gjson.GetBytes(e.Raw, attribution).Str == "user" {
		e.Role = record.User
	}
}

// rename leaves an oh-my-pi title that precedes the header to Probe.
func (d *Decoder) rename(e *Entry, title gjson.Result) {
	e.Aside = e.ID == ""
	if title.Type == gjson.String && e.Kind != OmpTitle {
		d.reset([]byte(title.Raw))
		e.Kind, e.Name = record.SessionInfo, d.text()
	}
}

// gajaePatch reads the replacement of an earlier message as an edit of the context.
func (d *Decoder) gajaePatch(e *Entry, target string, message gjson.Result) {
	e.Aside = e.ID == ""
	if target == "" || !message.IsObject() {
		return
	}
	var replaced Entry
	d.reset([]byte(message.Raw))
	d.message(&replaced)
	e.Kind, e.Ref, e.Blocks = record.ContextEdit, target, replaced.Blocks
	if replaced.Role == record.Assistant {
		e.Revision = &Revision{Total: replaced.Usage}
	}
}

// gajaeEvicted gives back their sizes to the texts that gajae-code moved out of the file
// at a compaction. It lists each by its path, such as message.content.2.arguments.input.
func gajaeEvicted(e *Entry, evicted []byte) {
	const mostChars = 1 << 28 // as in the longest line that is read
	gjson.GetBytes(evicted, "payloads").ForEach(func(path, payload gjson.Result) bool {
		i, ok := EvictedBlock(path.Str)
		chars := payload.Get("originalChars").Int()
		if !ok || i >= len(e.Blocks) || chars <= 0 || chars > mostChars {
			return true
		}
		b := &e.Blocks[i]
		b.Evicted = true
		if b.Kind != record.CallBlock {
			b.Text.Units = int(chars)
			return true
		}
		b.Args.Units += max(int(chars)-len(evictionNotice), 0)
		if string(b.Text.Raw) == evictionNotice {
			b.Text = record.Text{}
		}
		return true
	})
}

// EvictedBlock is the index of the block that the path of an evicted text leads into.
func EvictedBlock(path string) (int, bool) {
	index, _, _ := strings.Cut(strings.TrimPrefix(path, "message.content."), ".")
	i, err := strconv.Atoi(index)
	return i, err == nil && i >= 0
}

const evictionNotice = "[Compacted history content evicted to durable cold storage]"

// changedModel reads Pi's two fields, or the one "provider/id" of oh-my-pi and gajae-code.
func (d *Decoder) changedModel(f *entryFields) string {
	if provider, id, joined := bytes.Cut(f.model, []byte("/")); joined && len(f.provider) == 0 {
		return d.modelKey(provider, id)
	}
	return d.modelKey(f.provider, f.model)
}

// openClawMirror makes a plain node of the reply in which OpenClaw notes what it delivered.
func openClawMirror(e *Entry) {
	if e.Model == "openclaw/delivery-mirror" && e.Usage.Empty() {
		e.Entry = record.Entry{Raw: e.Raw, Kind: bookkeeping, ID: e.ID, Time: cmp.Or(e.Time, e.Started)}
	}
}

const (
	sqliteMagic = "SQLite format 3\x00"
	sqliteWhy   = "this is an SQLite database, which piscope does not read; if it is OpenClaw's store, " +
		"`openclaw sessions export-trajectory` exports a session from it"
	trajectoryWhy = "this is an OpenClaw trajectory, which repeats a session's usage; name the session's own file"
)
