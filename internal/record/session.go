// Package record is the one model that every input format is decoded into and
// every analysis reads. It knows nothing of files or of JSON paths.
//
// Times are milliseconds since the Unix epoch, and 0 means not recorded.
package record

import (
	"strings"
	"time"
)

// A Session is one input file: what its header says and how it was selected.
type Session struct {
	Format Format
	Traits
	File string // as shown to the user
	Path string // where to read it; differs from File for spooled input
	// Target is the first word of the command line that led to the file, or the history's folder.
	Target string
	Size   int64 // bytes on disk when first seen; later appends are not read
	// Modified is the file's modification time.
	Modified int64
	// Joined is set for one of several sessions in a file, as cat makes. It has
	// the Size bytes from Offset, which follow LinesBefore whole lines.
	Joined      bool
	Offset      int64
	LinesBefore int

	ID         string
	Version    int
	Created    int64
	Cwd        string
	ParentFile string // as recorded, so it may no longer exist; some descendants give an id
	HeaderLine int    // 0 when the header is missing
	// FirstEntry is the time of the first entry, which a fork or a copy shares
	// with its source even when no header leads from one to the other.
	FirstEntry int64
	// LastEntry is the time of the last one. It is looked up only in a file that was
	// last modified before the period asked for, since an archive restores old times.
	LastEntry int64

	// Leaf is the id of the entry that an HTML export was at, which need not be its last.
	Leaf string
	// Snapshot is the prompt that it had there.
	Snapshot *PromptChange

	// IDless is set when entries have no ids, as in version 1. Legacy is also
	// set when Pi has since migrated such a file and made ids up.
	IDless, Legacy bool

	// Empty is set when the file has a header and none of Pi's entries.
	Empty bool

	// Model and Thinking are the starting values that a version 1 header holds.
	Model, Thinking string

	// ShortID is the shortest prefix of ID that is unique among the files seen.
	ShortID string
	// Parent is the session that this one came from, when it is being read too.
	Parent *Session
	// Subagent is set when the file is where a package, Origin, keeps the children
	// of the file Spawner. AgentType is its kind of agent, if the file tells.
	Subagent                   bool
	Spawner, Origin, AgentType string
	// Project is the folder that Cwd is a worktree of, or else Cwd.
	Project string
	// OutOfScope marks a relative that is read only to tell copies.
	OutOfScope bool
	// Windows is the context windows that the file has recorded so far, by model id.
	Windows map[string]int64
	// Sent is, by model, the largest context so far of a request that built on the one before it.
	Sent map[string]int64
	// Title is the name that the start of the file gives, if any.
	Title string
	// Name is the latest name read so far, and so is final once the file ends.
	Name string
	// Summary is set for a debug export, and is final once the file ends.
	Summary *Summary
	// BrokenLines counts the lines read so far that are not JSON: broken, cut,
	// too long or too deep. Unlike the listed problems, it has no cap.
	BrokenLines int
}

// Inherited reports whether e was copied into s when s was forked.
func (s *Session) Inherited(e *Entry) bool {
	return s.ParentFile != "" && e.Time != 0 && e.Time < s.Created
}

// Began is when the session started. That is the header's time, except that
// Pi's export writes a new header above the old entries.
func (s *Session) Began() int64 {
	if s.ParentFile == "" && s.FirstEntry != 0 {
		return min(s.Created, s.FirstEntry)
	}
	return s.Created
}

// Address is the file, with the id if it holds other sessions too. As a target it names s alone.
func (s *Session) Address() string {
	if s.Joined && s.ShortID != "" {
		return s.File + "#" + s.ShortID
	}
	return s.File
}

// PiName is the name that Pi gives the session's file, by which forks refer to it.
func (s *Session) PiName() string {
	name := time.UnixMilli(s.Created).UTC().Format("2006-01-02T15:04:05.000Z") + "_" + s.ID
	return strings.NewReplacer(":", "-", ".", "-", "/", "-", `\`, "-").Replace(name) + ".jsonl"
}

// A Position is a line of an input file, counted from 1.
type Position struct {
	File string `json:"file"`
	Line int    `json:"line"`
}
