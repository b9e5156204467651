// Package sessiontest builds Pi session files for tests and for the demo
// history. The same calls always give the same bytes.
//
//	s := sessiontest.New("demo", "/home/dev/app", start)
//	s.User("Why does the build fail?")
//	call := s.Call("bash", sessiontest.Object("command", "make"))
//	s.Reply(sessiontest.Reply{Calls: []sessiontest.Call{call}})
//	s.Result(call, sessiontest.Result{Text: "no rule for target", IsError: true})
//	path, err := s.Save(dir)
//
// A method that appends an entry returns its id. Misuse, such as an unknown
// entry id or a value that JSON cannot hold, panics. The package shares no code
// with the reader, so a mistake in one cannot hide a mistake in the other.
package sessiontest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// SessionsDir is where [Session.Path] says that the sessions are stored.
const SessionsDir = "/home/dev/.pi/agent/sessions"

// Session is a session file being written.
type Session struct {
	// Parent is the header's parentSession. [Session.Fork] sets it.
	Parent string

	id, cwd    string
	start, now time.Time
	v1         *Model // the model in a version 1 header; nil in version 3
	entries    []*entry
	byID       map[string]*entry
	leaf       *entry
	serial     int // ids handed out so far
	model      Model
	thinking   string
	cache      cache
	billed     []*Usage // one for each reply written here
}

// entry is a written line and what it means to the simulated provider.
// Entries never change, so forks share them.
type entry struct {
	id     string
	parent *entry
	line   []byte

	chars     int     // size in a prompt; 0 if it is never sent
	system    *System // a change to the prompt or tools
	firstKept string  // set on a compaction
	edits     string  // set on a context edit: its target, whose size becomes chars
}

// New starts a version 3 session whose model is [Sonnet] and whose clock is at start.
func New(id, cwd string, start time.Time) *Session {
	return &Session{id: id, cwd: cwd, start: start, now: start, model: Sonnet, byID: map[string]*entry{}}
}

// NewV1 starts a version 1 session, whose lines have no ids, durations or
// totalTokens. Use only messages and model and thinking changes with it.
func NewV1(id, cwd string, start time.Time, m Model) *Session {
	s := New(id, cwd, start)
	s.v1, s.model = &m, m
	return s
}

// Now returns the session's clock.
func (s *Session) Now() time.Time { return s.now }

// Wait advances the clock. Otherwise only replies and tool results take time.
func (s *Session) Wait(d time.Duration) { s.now = s.now.Add(d) }

// Leaf returns the id of the entry that the next one will follow, or "".
func (s *Session) Leaf() string {
	if s.leaf == nil {
		return ""
	}
	return s.leaf.id
}

// BranchTo makes the next entry a child of id, or a new root if id is "".
func (s *Session) BranchTo(id string) { s.leaf = s.find(id) }

// Fork starts a session at the given time with a copy of the path from the root
// to the entry upTo, as /fork and /clone do. An upTo of "" copies nothing.
func (s *Session) Fork(newID, upTo string, start time.Time) *Session {
	f := New(newID, s.cwd, start)
	f.Parent, f.model, f.thinking, f.cache = s.Path(), s.model, s.thinking, s.cache
	f.leaf = s.find(upTo)
	f.entries = pathTo(f.leaf)
	for _, e := range f.entries {
		f.byID[e.id] = e
	}
	return f
}

// Bytes returns the file: the header, then one line an entry.
func (s *Session) Bytes() []byte {
	h := struct {
		Type          string `json:"type"`
		Version       int    `json:"version,omitempty"`
		ID            string `json:"id"`
		Timestamp     string `json:"timestamp"`
		Cwd           string `json:"cwd"`
		ParentSession string `json:"parentSession,omitempty"`
		Provider      string `json:"provider,omitempty"`
		ModelID       string `json:"modelId,omitempty"`
		ThinkingLevel string `json:"thinkingLevel,omitempty"`
		BranchedFrom  string `json:"branchedFrom,omitempty"`
	}{Type: "session", ID: s.id, Timestamp: iso(s.start), Cwd: s.cwd}
	if s.v1 == nil {
		h.Version, h.ParentSession = 3, s.Parent
	} else {
		h.Provider, h.ModelID, h.ThinkingLevel, h.BranchedFrom = s.v1.Provider, s.v1.ID, "off", s.Parent
	}
	out := append(JSON(h), '\n')
	for _, e := range s.entries {
		out = append(append(out, e.line...), '\n')
	}
	return out
}

// FileName returns the name that Pi gives the file: <created>_<id>.jsonl.
func (s *Session) FileName() string {
	return strings.NewReplacer(":", "-", ".", "-").Replace(iso(s.start)) + "_" + s.id + ".jsonl"
}

// RelPath returns the slash-separated path below a sessions directory:
// --<cwd>--/<file name>.
func (s *Session) RelPath() string {
	folder := strings.NewReplacer("/", "-", `\`, "-", ":", "-").Replace(strings.TrimLeft(s.cwd, `/\`))
	return "--" + folder + "--/" + s.FileName()
}

// Path returns the path by which other sessions refer to this one.
func (s *Session) Path() string { return path.Join(SessionsDir, s.RelPath()) }

// Save writes the file at [Session.RelPath] below sessionsDir and returns its path.
func (s *Session) Save(sessionsDir string) (string, error) {
	name := filepath.Join(sessionsDir, filepath.FromSlash(s.RelPath()))
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return "", err
	}
	return name, os.WriteFile(name, s.Bytes(), 0o644)
}

// add appends e below the leaf. Its line is the common fields, then those of body.
func (s *Session) add(kind string, body any, e entry) string {
	for e.id == "" || s.byID[e.id] != nil {
		e.id = s.newID(8)
	}
	head := Object("type", kind, "id", e.id, "parentId", nullIfEmpty(s.Leaf()), "timestamp", iso(s.now))
	if s.v1 != nil {
		head = Object("type", kind, "timestamp", iso(s.now))
	}
	e.parent = s.leaf
	e.line = slices.Concat(head[:len(head)-1], []byte{','}, JSON(body)[1:])
	s.entries, s.byID[e.id], s.leaf = append(s.entries, &e), &e, &e
	return e.id
}

// newID returns n hex digits that depend only on the session id and on how many came before.
func (s *Session) newID(n int) string {
	s.serial++
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d", s.id, s.serial))
	return hex.EncodeToString(sum[:])[:n]
}

// find returns the entry with that id, or nil for "".
func (s *Session) find(id string) *entry {
	e := s.byID[id]
	if e == nil && id != "" {
		panic(fmt.Sprintf("sessiontest: session %s has no entry %q", s.id, id))
	}
	return e
}

// pathTo lists the entries from the root down to e.
func pathTo(e *entry) []*entry {
	var chain []*entry
	for ; e != nil; e = e.parent {
		chain = append(chain, e)
	}
	slices.Reverse(chain)
	return chain
}

func iso(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }
