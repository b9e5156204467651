package redact

// InDocument returns the secrets that JSON would mask first in doc, which must
// be valid JSON. They are in order, and each is a whole number or lies within
// one key or string without splitting an escape. It serves callers that rewrite
// the document themselves.
func (r *Redactor) InDocument(doc string) []Secret {
	w := walker{scanner: &scanner{r: r, s: doc}, document: true}
	w.walk(0)
	return secrets(sparingStructure(doc, merge(w.spans)))
}

// InText is InDocument for plain text.
func (r *Redactor) InText(s string) []Secret { return secrets(r.find(s, 0)) }

// A Secret is a Match and the text to put in its place.
type Secret struct {
	Match
	// Replacement is Mask, quoted where the JSON around it needs that.
	Replacement string
}

func secrets(spans []span) []Secret {
	var list []Secret
	for _, sp := range spans {
		list = append(list, Secret{sp.Match, sp.quote + Mask + sp.quote})
	}
	return list
}

// Spellings returns a secret as it was found and then with each layer of JSON
// escapes, percent-encoding and colour codes resolved in turn.
func Spellings(found string) []string {
	list := []string{found}
	for range maxDepth {
		decoded := jsonEscapes.decode(found)
		if decoded == found {
			decoded = anyEscapes.decode(found)
		}
		if decoded == found {
			break
		}
		list, found = append(list, decoded), decoded
	}
	return list
}
