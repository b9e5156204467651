package record

// A Selector chooses the tools that match any of Tools, and those of any of Servers.
// In both, * stands for any text.
type Selector struct {
	Tools   []string `json:"tools"`
	Servers []string `json:"servers"`
}

// Empty reports whether it makes no choice, so that everything counts.
func (s Selector) Empty() bool { return len(s.Tools)+len(s.Servers) == 0 }
