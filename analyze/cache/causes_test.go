package cache_test

import (
	"fmt"
	"testing"

	"piscope/analyze"
	"piscope/analyze/cache"
	"piscope/internal/analyzetest"
	"piscope/internal/catalog"
	st "piscope/internal/sessiontest"
)

func TestAChangeThatTheCacheOutlastsIsNoCause(t *testing.T) {
	yes := new(true)
	all := func(s *st.Session) {
		s.Thinking("high")
		s.System(st.System{Sections: []st.Section{{Name: "notes", Text: "b"}}, Tools: []st.Tool{{Name: "grep"}}})
	}
	remove := func(s *st.Session) { s.System(st.System{Remove: []string{"read"}}) }
	for name, c := range map[string]struct {
		compat  catalog.Compat
		between func(*st.Session)
		want    string
	}{
		"no flag":          {catalog.Compat{}, all, "[thinking prompt tools]"},
		"effort":           {catalog.Compat{MidThinking: yes}, all, "[prompt tools]"},
		"thinking off":     {catalog.Compat{MidThinking: yes}, func(s *st.Session) { s.Thinking("off") }, "[thinking]"},
		"system messages":  {catalog.Compat{MidPrompt: yes}, all, "[thinking tools]"},
		"tools alone":      {catalog.Compat{MidTools: yes}, remove, "[tools]"},
		"an addition":      {catalog.Compat{MidPrompt: yes, MidAdditions: yes}, all, "[thinking]"},
		"not an addition":  {catalog.Compat{MidPrompt: yes, ToolSearch: yes}, remove, "[tools]"},
		"additional tools": {catalog.Compat{MidPrompt: yes, AdditionalTools: yes}, remove, "[unknown]"},
		"everything":       {catalog.Compat{MidPrompt: yes, MidTools: yes, MidThinking: yes}, all, "[unknown]"},
	} {
		s, _ := cachedSession(st.Sonnet)
		c.between(s)
		cacheReply(s, st.Sonnet, 2000, 9000)
		model := catalog.Model{Cache: catalog.CacheSpec{Compat: c.compat}.Over(catalog.CacheSpec{})}
		tracker := cache.NewTracker(analyze.Models{Lookup: model.Info})
		misses := tracker.Result(analyzetest.History(t, s).Scan(tracker), 0).Misses
		if len(misses) != 1 || fmt.Sprint(misses[0].Causes) != c.want {
			t.Errorf("%s: misses %+v, want one after %s", name, misses, c.want)
		}
	}
}

func TestActivatedToolsExplainOnlyTheNextMiss(t *testing.T) {
	s, _ := cachedSession(st.Sonnet)
	s.Run(st.Reply{Usage: st.Sonnet.Price(0, 10, 10000, 100)},
		st.Step{Tool: "search_tool_bm25", Result: st.Result{Details: st.Object("activated_tools", []string{"browser"})}})
	cacheReply(s, st.Sonnet, 2000, 9000)
	cacheReply(s, st.Sonnet, 2000, 9500)
	misses := missesIn(analyzetest.History(t, s), 0).Misses
	if len(misses) != 2 || fmt.Sprint(misses[0].Causes, misses[1].Causes) != "[tools] [unknown]" || fmt.Sprint(misses[0].Tools.Added) != "[browser]" {
		t.Errorf("misses %+v", misses)
	}
}
