package cli

import (
	"bytes"
	"fmt"
	"sort"

	"piscope/report"
)

// budgetFlags bound a command's output, for a reader that pays by the token.
type budgetFlags struct {
	Budget count `placeholder:"BYTES" group:"Output:" help:"Print at most BYTES, and say what was left out. 0 is no limit."`
}

// printWithin prints the largest of the documents from 0 to most that fits in
// budget bytes. Each must be at least as long as the one before.
func (a *app) printWithin(l layout, budget count, most int, document func(n int) report.Document) error {
	if budget == 0 {
		return a.print(l, document(most))
	}
	o := a.options(l)
	o.Compact = true
	warnings := report.WarningsWithin(int(budget)/10, a.Warnings(), o)
	var err error
	var fitting []byte
	size := 0
	fits := func(n int) bool {
		var out bytes.Buffer
		doc := document(n)
		doc.Warnings = warnings
		if failed := report.Write(&out, doc, o); failed != nil {
			err = failed
		}
		if size = out.Len(); size <= int(budget) {
			fitting = out.Bytes()
		}
		return size <= int(budget)
	}
	// Every part takes a byte, and the whole may fit where less does not, with its note on the rest.
	if most > int(budget) || !fits(most) {
		sort.Search(min(most, int(budget)), func(n int) bool { return !fits(n) })
	}
	if err == nil && fitting == nil {
		err = fmt.Errorf("a budget of %d bytes is too small: with nothing shown, the output takes %d", budget, size)
	}
	if err != nil {
		return err
	}
	return a.printText(o.Format, string(fitting))
}
