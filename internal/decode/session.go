package decode

import (
	"math"
	"strings"

	"piscope/internal/record"
)

// headerKind is the type of a session's first record, which is not an entry.
const headerKind record.Kind = "session"

// A Decoder turns blocks into entries. It is not safe for concurrent use.
type Decoder struct {
	scanner
	clock  clock
	lastID string // which the next entry nearly always names as its parent
	names  [256]string
	ids    strings.Builder
	spell  []byte // scratch for model keys

	content    []record.Block // the current block's store for every Entry.Blocks
	details    []byte         // of the current message
	generation int            // of the sub-agent whose messages are being read
	badUsage   bool           // of the current entry
	strayUsage bool           // its message has usage, in a role that Pi does not bill
	// orchestration is that of the latest usage, or nil.
	orchestration *record.Usage
}

// name reads a string from a small set, such as a role, without allocating.
func (d *Decoder) name() string { return d.intern(d.bytes()) }

// id reads a short string. Many share one allocation, small enough that keeping one wastes little.
func (d *Decoder) id() string {
	const shared = 512
	b := d.bytes()
	if d.ids.Cap()-d.ids.Len() < len(b) {
		d.ids.Reset()
		d.ids.Grow(max(shared, len(b)))
	}
	d.ids.Write(b)
	return d.ids.String()[d.ids.Len()-len(b):]
}

func (d *Decoder) parentID() string {
	if id := d.bytes(); string(id) != d.lastID {
		return string(id)
	}
	return d.lastID
}

// intern keeps one string in each slot of a small table. Two names that share a
// slot only cost an allocation.
func (d *Decoder) intern(b []byte) string {
	n := len(b)
	if n == 0 {
		return ""
	}
	slot := &d.names[byte(n*29)+b[0]*7+b[n/2]*3+b[n-1]]
	if *slot != string(b) {
		*slot = string(b)
	}
	return *slot
}

// modelKey is Pi's provider/model.
func (d *Decoder) modelKey(provider, model []byte) string {
	const unknown = "unknown"
	d.spell = append(d.spell[:0], provider...)
	if len(provider) == 0 {
		d.spell = append(d.spell, unknown...)
	}
	d.spell = append(append(d.spell, '/'), model...)
	if len(model) == 0 {
		d.spell = append(d.spell, unknown...)
	}
	return d.intern(d.spell)
}

// entryFields holds values whose meaning depends on the entry's type, which
// may come after them.
type entryFields struct {
	share, evicted      []byte
	provider, model     []byte
	customType, kind    string
	summary             record.Text
	message, content    []byte
	usage, data         []byte
	system, replacement []byte
	messageDecoded      bool
}

// entry decodes one line into e and reports whether it was valid JSON.
func (d *Decoder) entry(line []byte, e *Entry) bool {
	*e = Entry{}
	e.Raw = line
	d.reset(line)
	d.badUsage, d.details = false, nil
	d.strayUsage = false
	var f entryFields
	opened := d.opens(`{"type":"message","id":`)
	if opened {
		e.Kind, e.ID = record.Message, d.id()
		if d.next(`,"parentId":`) {
			e.ParentID = d.parentID()
		}
		if d.next(`,"timestamp":`) {
			e.Time = d.time()
		}
	}
	for more := d.rest(opened); more; more = d.member() {
		d.entryField(e, &f)
	}
	if !d.done() {
		return false
	}
	d.lastID = e.ID
	mayHoldUsage := d.skippedUsage || d.strayUsage || f.usage != nil || !e.Kind.Known()
	d.interpret(e, &f)
	if f.evicted != nil {
		gajaeEvicted(e, f.evicted)
	}
	d.agentEntry(e)
	if mayHoldUsage {
		d.uncounted(e, &f)
	}
	if f.share != nil {
		e.Stated = d.share(f.share)
	}
	if e.Time == 0 {
		e.Time = e.Started
	}
	return true
}

func (d *Decoder) entryField(e *Entry, f *entryFields) {
	switch string(d.key()) {
	case "type":
		e.Kind = record.Kind(d.name())
	case "id":
		e.ID = d.id()
	case "parentId":
		e.ParentID = d.parentID()
	case record.ShareKey:
		skipped := d.skippedUsage // what it holds is accounted for
		f.share = d.raw()
		d.skippedUsage = skipped
	case "timestamp":
		e.Time = d.time()
	case "message":
		// Pi writes the type first, so the bulk of the line is read only once.
		f.messageDecoded = e.Kind == record.Message
		if f.messageDecoded {
			start := d.i
			d.message(e)
			f.message = d.b[start:d.i]
		} else {
			f.message = d.raw()
		}
	case "provider":
		f.provider = d.bytes()
	case "model", "modelId":
		f.model = d.bytes()
	case "thinkingLevel":
		e.Thinking = d.name()
	case "customType":
		f.customType = d.name()
	case "kind":
		f.kind = d.name()
	case "name":
		e.Name = d.text()
	case "summary":
		f.summary = d.text()
	case SizePrefix + "summary":
		f.summary = d.blankText()
	case "content":
		f.content = d.raw()
	case "usage":
		f.usage = d.raw()
	case "details":
		d.details = d.raw()
	case "data":
		f.data = d.raw()
	case "evictedContent":
		f.evicted = d.raw()
	case "systemMessage":
		f.system = d.raw()
	case "replacement":
		f.replacement = d.raw()
	case "firstKeptEntryId", "targetId":
		e.Ref = d.string()
	case "firstKeptEntryIndex":
		index, _ := d.number()
		e.RefIndex = int(min(max(index, 0), math.MaxInt32))
	default:
		d.skip()
	}
}

// interpret reads the fields that matter to e's kind.
func (d *Decoder) interpret(e *Entry, f *entryFields) {
	switch e.Kind {
	case record.Message:
		if !f.messageDecoded {
			d.reset(f.message)
			d.message(e)
		}
		if e.Role == record.System { // rare enough to read twice
			d.reset(f.message)
			e.Prompt, e.Blocks = d.promptChange(), nil
		}
		if e.Role == record.ToolResult {
			d.resultDetails(e, d.details, d.skippedAgent)
		}
		openClawMirror(e)
	case record.ContextEdit:
		d.reset(f.replacement)
		e.Omit = d.peek() != '{'
		d.only("content", func() { e.Blocks = d.blocks() })
	case record.ModelChange:
		e.Model = d.changedModel(f)
	case record.UsageEntry:
		e.Subtype = f.kind
		e.Model = d.modelKey(f.provider, f.model)
		e.BilledModel = e.Model
		d.reset(f.usage)
		e.Usage, e.HasUsage = d.usage()
	case record.Compaction, record.BranchSummary:
		e.Blocks = d.store(record.Block{Text: f.summary})
		if e.Kind == record.Compaction {
			d.reset(f.system)
			e.Prompt = d.promptChange()
		}
		d.reset(f.usage)
		e.Usage, e.HasUsage = d.usage()
	case record.CustomMessage:
		e.Subtype = f.customType
		ompSkill(e, "attribution")
		d.reset(f.content)
		e.Blocks = d.blocks()
	case record.Custom:
		e.Subtype = f.customType
		d.extensionData(e, f.data)
	default:
		d.descendant(e, f)
	}
}

// An Entry is a record.Entry with what the pipeline needs to place it in its file and
// to charge it. The pipeline turns that into marks and charges, and hands on only the record.
type Entry struct {
	record.Entry

	ParentID string
	// EventID is the id that the session file gives the entry of a trace, where the event tells it.
	// Most do not, so such an entry has no ID, and a trace is one chain in file order.
	EventID string
	// Ref is the id of a compaction's first kept entry, or of an edit's target.
	// Version 1 has RefIndex instead: a position among the lines that Pi can parse.
	Ref      string
	RefIndex int
	// Aside is set on a record with no id among entries that have them. The next
	// entry names the one before it as its parent.
	Aside bool

	Response uint64 // a hash of the provider's id for a reply, or 0
	// Revision is set on an entry that restates the usage of the reply at Ref.
	Revision *Revision
	// PrunerTotal is all that pi-context-prune's summariser has spent on this branch so far.
	PrunerTotal *record.Usage
	// Stated is set on an entry whose share of the total an export has written down.
	Stated *record.Share

	// The rest is said of the whole session.

	Window *Window
	// AgentType is set on the entry in which a sub-agent says what kind it is.
	AgentType string
	// Summary is the part that this line of a debug export holds.
	Summary *record.Summary
}

// A Revision is a later figure for a reply's usage.
type Revision struct {
	Total record.Usage
	// Children is set when what it adds was spent by the reply's sub-agents.
	Children bool
}

// A Window is the context window that an extension or a trace saw for a model.
type Window struct {
	ModelID string // without its provider
	Tokens  int64
}
