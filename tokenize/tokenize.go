// Package tokenize estimates how many tokens a text takes: from its length,
// with an embedded tiktoken vocabulary, or by asking an external command.
package tokenize

import (
	"fmt"

	"piscope/internal/record"
)

// Cost tells a caller how much work a count takes.
type Cost int

const (
	// ByLength counts depend on the length alone, so a caller that knows the
	// length may skip decoding the text and use FromUnits.
	ByLength Cost = iota
	// InProcess counts read the whole text.
	InProcess
	// External counts start a process for each distinct text.
	External
)

// Counter counts tokens. Its methods are safe for concurrent use.
type Counter interface {
	// Name is "chars/4", the vocabulary's name or the command. It names what
	// made the counts so far, so a failure changes it.
	Name() string
	// Count returns one count for each text, in order.
	Count(texts ...string) []int
	// Failure says why the counter fell back to chars/4, or is empty. It may
	// quote a command's output, so mask and clean it before showing it.
	Failure() string
	// Cost tells how much work a count takes.
	Cost() Cost
}

const (
	charsName  = "chars/4"
	o200kName  = "o200k_base"
	cl100kName = "cl100k_base"
)

// Named returns the counter called "chars/4" (also ""), "o200k_base" or
// "cl100k_base". A vocabulary is not loaded until it has a text to count.
func Named(name string) (Counter, error) {
	switch name {
	case "", charsName:
		return chars{}, nil
	case o200kName, cl100kName:
		return newVocabulary(name), nil
	}
	return nil, fmt.Errorf("unknown tokenizer %q: use %s, %s or %s", name, charsName, o200kName, cl100kName)
}

// Chars is the default counter: chars/4.
func Chars() Counter { return chars{} }

// FromUnits is the chars/4 count of a text of that many UTF-16 code units.
func FromUnits(units int) int { return (units + 3) / 4 }

func fromText(text string) int { return FromUnits(record.Units(text)) }

// chars is the estimate Pi itself uses.
type chars struct{}

func (chars) Name() string    { return charsName }
func (chars) Failure() string { return "" }
func (chars) Cost() Cost      { return ByLength }

func (chars) Count(texts ...string) []int { return countEach(texts, fromText) }

func countEach(texts []string, count func(string) int) []int {
	counts := make([]int, len(texts))
	for i, text := range texts {
		counts[i] = count(text)
	}
	return counts
}
