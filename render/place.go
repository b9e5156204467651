package render

import "strconv"

// Place is a line of an input file, or the file alone if line is 0. Screens
// name the file as Options.Aliases says.
func Place(file string, line int) Cell {
	return Cell{kind: kindPlace, tone: Dim, whole: true, text: file, n: int64(line)}
}

// place is the screen text of a Place, not yet masked or cleaned.
func (o Options) place(c Cell) string {
	name, aliased := o.Aliases[c.text]
	saysNothing := name == "" && c.n == 0
	if !aliased || saysNothing {
		name = c.text
	}
	switch line := strconv.FormatInt(c.n, 10); {
	case c.n == 0:
		return name
	case name == "":
		return "line " + line
	default:
		return name + ":" + line
	}
}
