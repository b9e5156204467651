package render

import (
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"strings"
	"unicode"
)

// ErrNoCSV is returned for a view that has no table to print as CSV.
var ErrNoCSV = errors.New("this report has no table to write as CSV; use --format json")

func writeCSV(w io.Writer, v View, o Options) error {
	t := cmp.Or(v.CSV, v.firstTable, firstTable(v.Blocks...))
	if t == nil {
		return ErrNoCSV
	}
	var indexes []int
	var record []string
	for i, c := range t.Columns {
		// A column with no name is decoration, whether or not there are rows.
		key := cmp.Or(c.Key, lowerCamel(o.Redactor.String(c.Name)))
		if c.Only != ScreenOnly && key != "" && !t.holds(i, Cell.isBar) {
			indexes = append(indexes, i)
			record = append(record, o.csvText(key))
		}
	}
	out := csv.NewWriter(w)
	if err := out.Write(record); err != nil {
		return err
	}
	for _, row := range t.Rows {
		for j, i := range indexes {
			c := cellAt(row, i)
			if record[j] = c.exact(o.Location); c.kind == kindText || c.kind == kindPlace {
				record[j] = o.csvText(record[j])
			}
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// csvText masks and cleans s, keeping newlines, and stops a spreadsheet from
// taking it for a formula.
func (o Options) csvText(s string) string {
	s = o.Redactor.String(s)
	if startsFormula(s) {
		s = "'" + s
	}
	return cleanBut("\n", s)
}

func startsFormula(s string) bool {
	for _, r := range s {
		if strings.ContainsRune("=+-@\t\r", r) {
			return true
		}
		if !unicode.IsSpace(r) && r != '\ufeff' {
			break
		}
	}
	return false
}

// lowerCamel turns "Cache read" into "cacheRead" and "Hit %" into "hitPercent".
func lowerCamel(name string) string {
	name = strings.NewReplacer("%", " percent ", "#", " number ").Replace(strings.ToLower(name))
	var key []rune
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		runes := []rune(word)
		if len(key) > 0 {
			runes[0] = unicode.ToUpper(runes[0])
		}
		key = append(key, runes...)
	}
	return string(key)
}
