package record

// ShareKey is the member of an entry in which an export of a range writes its Share.
const ShareKey = "piscopeShare"

// A Share is what an entry added to the total of the history that it was cut from. That
// can depend on what the range leaves out: a sub-agent's requests, an earlier report of
// the same run, the reply that a revision raises, or the original of a copy.
type Share struct {
	Copy      bool
	Own       Usage // the part of the entry's usage that nothing else had
	Delegated []Charge
}

// Share is what e adds to the total as it is read now.
func (e *Entry) Share() *Share {
	s := &Share{Copy: e.Copy}
	for _, c := range e.Charges {
		if c.Source == FromDelegated {
			s.Delegated = append(s.Delegated, c)
		} else {
			s.Own = c.Usage
		}
	}
	return s
}
