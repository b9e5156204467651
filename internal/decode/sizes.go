package decode

import (
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// SizePrefix starts the key under which a metadata export records the size of
// a value that it removed: "piscope:text" goes with an emptied "text". Such a
// value is read as blanks of that length, so analyses need no special case.
const SizePrefix = "piscope:"

// maxBlanks bounds the blanks, though not the Units, of one value.
const maxBlanks = 4 << 20

// blanks is an empty object and then spaces. Every removed value is a slice of
// it, so a large recorded size allocates nothing.
var (
	blanks     = sync.OnceValue(func() string { return "{}" + strings.Repeat(" ", maxBlanks) })
	blankBytes = sync.OnceValue(func() []byte { return []byte(blanks()) })
)

func boundSize(units float64) int { return int(min(max(units, 0), 1<<30)) }

func blankString(units int) string { return blanks()[2 : 2+min(units, maxBlanks)] }

func (s *scanner) size() int {
	units, _ := s.number()
	return boundSize(units)
}

// blankText reads a recorded size as the text that it stands for.
func (s *scanner) blankText() record.Text {
	units := s.size()
	end := 2 + min(units, maxBlanks)
	return record.Text{Raw: blankBytes()[2:end:end], Units: units}
}

// TextUnits is the length of a JSON string once decoded, and 0 for any other value.
func TextUnits(value []byte) int { return (&scanner{b: value}).text().Units }

// JSONUnits is the length of a JSON value in JavaScript's compact form.
func JSONUnits(value []byte) int { return (&scanner{b: value}).json().Units }

// Prompt reads a system message. It is nil unless the value is an object.
func Prompt(message []byte) *record.PromptChange {
	d := new(Decoder)
	d.reset(message)
	return d.promptChange()
}

// applyPromptSizes restores the sizes of a system message's emptied parts.
// Sections and tools are listed in the message's own order.
func applyPromptSizes(p *record.PromptChange, sizes gjson.Result) {
	units := func(v gjson.Result, key string) int { return boundSize(v.Get(key).Num) }
	p.Units, p.Content = units(sizes, "units"), blankString(units(sizes, "content"))
	p.ProxiedServers = stringList(sizes.Get("proxiedServers"))
	sections, tools := objects(sizes.Get("sections")), objects(sizes.Get("tools"))
	for i, v := range sections[:min(len(sections), len(p.Sections))] {
		s := &p.Sections[i]
		s.Units, s.Servers = units(v, "units"), stringList(v.Get("servers"))
		s.ServerUnits = min(units(v, "serverUnits"), s.Units)
		s.Text, s.Parts = blankString(s.Units), nil
		for n, size := range v.Get("parts").Array() {
			part := record.SectionPart{Text: blankString(boundSize(size.Num))}
			if s.Name == record.SkillsSection {
				part.Name = "skill " + strconv.Itoa(n+1)
			} else {
				part.Path = "file " + strconv.Itoa(n+1)
			}
			s.Parts = append(s.Parts, part)
		}
	}
	for i, v := range tools[:min(len(tools), len(p.ToolsAdded))] {
		t := &p.ToolsAdded[i]
		t.Units, t.StoredUnits = units(v, "units"), units(v, "stored")
		t.Server, t.Wrapper = v.Get("server").Str, v.Get("wrapper").Bool()
		t.Schema = blanks()[:min(max(t.Units, 2), maxBlanks)]
	}
}
