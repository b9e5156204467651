package whatif

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"piscope/internal/record"
)

// Retention is a value of PI_CACHE_RETENTION.
type Retention string

// The lifetimes that Pi can ask a provider for.
const (
	ShortCache Retention = "short"
	LongCache  Retention = "long"
)

// ServerPrefix starts the name of an MCP server in a change's arguments.
const ServerPrefix = "mcp:"

// A Change is settings to replay under. A zero field is as recorded.
type Change struct {
	Model   string // provider/id
	Cache   Retention
	Warming record.Warming
	// These are in tokens.
	CompactAt, KeepRecent, CapResults int64
	// CompactModelAt gives some models, by provider/id, a threshold in place of CompactAt.
	CompactModelAt map[string]int64
	// Without names MCP servers.
	Without []string

	// since, in ms, keeps a trial to the tapes that reach it, and its shares to the requests from then on.
	since int64
}

// Args is the change as the flags of the whatif command.
func (c Change) Args() []string {
	var args []string
	flag := func(name, value string) {
		if value != "" {
			args = append(args, name, value)
		}
	}
	flag("--use-model", c.Model)
	flag("--cache", string(c.Cache))
	flag("--warming", string(c.Warming))
	flag("--compact-at", tokensArg(c.CompactAt))
	for _, model := range slices.Sorted(maps.Keys(c.CompactModelAt)) {
		flag("--compact-at", model+"="+tokensArg(c.CompactModelAt[model]))
	}
	flag("--keep-recent", tokensArg(c.KeepRecent))
	flag("--cap-results", tokensArg(c.CapResults))
	for _, server := range c.Without {
		flag("--without", ServerPrefix+server)
	}
	return args
}

// Threshold is the context above which a model is to be compacted, or 0 if that is as recorded.
func (c *Change) Threshold(model string) int64 {
	if tokens, own := c.CompactModelAt[model]; own {
		return tokens
	}
	return c.CompactAt
}

// Compacts reports whether any model is given a threshold.
func (c *Change) Compacts() bool { return c.CompactAt > 0 || len(c.CompactModelAt) > 0 }

// Empty reports whether nothing is changed.
func (c Change) Empty() bool { return len(c.Args()) == 0 }

func (c Change) key() string {
	return strings.Join(append(c.Args(), strconv.FormatInt(c.since, 10)), "\x00")
}

func tokensArg(n int64) string {
	switch {
	case n == 0:
		return ""
	case n%1000 == 0:
		return strconv.FormatInt(n/1000, 10) + "k"
	}
	return strconv.FormatInt(n, 10)
}
