package tokenize

import (
	"iter"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
)

// maxRun is the most bytes of one kind of character that are encoded together.
// Merging is quadratic in a run's length; a cut moves the count by about a token.
const maxRun = 1024

// offline guards tiktoken's global loader, which downloads unless replaced.
var offline sync.Once

// vocabulary counts with one of tiktoken's encodings.
type vocabulary struct {
	name     string
	encoding func() *tiktoken.Tiktoken
}

func newVocabulary(name string) *vocabulary {
	return &vocabulary{name, sync.OnceValue(func() *tiktoken.Tiktoken {
		offline.Do(func() { tiktoken.SetBpeLoader(loader.NewOfflineLoader()) })
		encoding, err := tiktoken.GetEncoding(name)
		if err != nil {
			panic(err) // it is embedded, and the tests load it
		}
		return encoding
	})}
}

func (v *vocabulary) Name() string                { return v.name }
func (v *vocabulary) Failure() string             { return "" }
func (v *vocabulary) Cost() Cost                  { return InProcess }
func (v *vocabulary) Count(texts ...string) []int { return countEach(texts, v.count) }

func (v *vocabulary) count(text string) int {
	total, previous, tokens := 0, "", 0
	for part := range cutRuns(text) {
		// Padding and rules cut into equal parts, which need encoding only once.
		if part != previous {
			previous, tokens = part, len(v.encoding().EncodeOrdinary(part))
		}
		total += tokens
	}
	return total
}

// cutRuns yields text in parts, cutting only where a run reaches maxRun bytes.
func cutRuns(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		var word, space, symbol int // bytes in the current run of each kind
		for i := 0; i < len(text); {
			if max(word, space, symbol) >= maxRun {
				if !yield(text[start:i]) {
					return
				}
				start, word, space, symbol = i, 0, 0, 0
			}
			r, size := utf8.DecodeRuneInString(text[i:])
			inWord, inSpace, inSymbol := runKinds(r)
			word, space, symbol = extend(word, size, inWord), extend(space, size, inSpace), extend(symbol, size, inSymbol)
			i += size
		}
		yield(text[start:])
	}
}

// runKinds tells which runs r can continue. The kinds overlap as the encodings'
// patterns do: a mark joins letters or symbols, a line end joins spaces or
// symbols. Digits join none, because they are encoded three at a time.
func runKinds(r rune) (word, space, symbol bool) {
	switch {
	case unicode.IsLetter(r):
		return true, false, false
	case unicode.IsSpace(r):
		return false, true, r == '\n' || r == '\r'
	case unicode.IsNumber(r):
		return false, false, false
	}
	return unicode.IsMark(r), false, true
}

// extend is a run's length after a character that continues or ends it.
func extend(run, size int, continues bool) int {
	if continues {
		return run + size
	}
	return 0
}
