package render

import (
	"slices"
	"strings"
)

// A Link is what lies behind a row: a line of a file, a whole session if Line is 0, or
// the answer to a command. Its text is not masked, so it is for following and not for showing.
type Link struct {
	File string
	Line int
	// Args is a piscope command line, without the program's name.
	Args []string
	// Within says that Args is still to be given the targets and filters of the view.
	Within bool
	// Failed says that what it leads to went wrong.
	Failed bool
	// Part is the keys and values of an address within the HTML page. Only a page's own layout sets it.
	Part []string
}

// IsZero reports whether the link leads nowhere.
func (l Link) IsZero() bool { return l.File == "" && len(l.Args)+len(l.Part) == 0 }

// Within is a link to a command over the same input as the view that holds it.
func Within(command string, flags ...string) Link {
	return Link{Args: append([]string{command}, flags...), Within: true}
}

// Part is a link within the HTML page, from the keys and values of its address in turn.
func Part(address ...string) Link { return Link{Part: address} }

// To returns the cell with a link, which its row takes whether or not the cell is shown.
func (c Cell) To(l Link) Cell {
	if !l.IsZero() {
		c.link = &l
	}
	return c
}

// LinkOf is where a row of cells leads: to its first link, else its first Place, else its first piscope Command.
func LinkOf(row []Cell) Link {
	if i := slices.IndexFunc(row, func(c Cell) bool { return c.link != nil }); i >= 0 {
		return *row[i].link
	}
	if i := slices.IndexFunc(row, func(c Cell) bool { return c.kind == kindPlace }); i >= 0 {
		return Link{File: row[i].text, Line: int(row[i].n)}
	}
	for _, c := range row {
		if args, ok := strings.CutPrefix(c.text, "piscope "); ok && c.whole {
			return Link{Args: shellWords(args)}
		}
	}
	return Link{}
}

// shellWords undoes ShellWord for each word of a line. It is nil if the line needs a shell.
func shellWords(line string) (words []string) {
	var word strings.Builder
	quoted, escaped := false, false
	for _, r := range line + " " {
		switch {
		case escaped:
			word.WriteRune(r)
			escaped = false
		case r == '\'':
			quoted = !quoted
		case quoted:
			word.WriteRune(r)
		case r == '\\':
			escaped = true
		case r == ' ':
			words = append(words, word.String())
			word.Reset()
		case strings.ContainsRune(`|<>;&$"`, r):
			return nil
		default:
			word.WriteRune(r)
		}
	}
	return words
}

// A Line is one line of a view on a terminal. Its text is safe, and painted if colour was asked for.
type Line struct {
	Text string
	Link Link
	// Continues marks a further line of the row above, which has the same link.
	Continues bool
}

// linked is the lines of one row.
func linked(link Link, texts ...string) []Line {
	lines := make([]Line, len(texts))
	for i, text := range texts {
		lines[i] = Line{Text: text, Link: link, Continues: i > 0 && !link.IsZero()}
	}
	return lines
}

func unlinked(texts ...string) []Line { return linked(Link{}, texts...) }
