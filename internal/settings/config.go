package settings

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// Config returns what the files say in a workspace, or with "" the global files alone.
func (s *Settings) Config(workspace string) record.Config {
	own, trusted := s.globalSettings(), false
	if workspace != "" {
		own = nil
		// A share is left alone, since reading from one would contact it.
		if strings.HasPrefix(workspace, `\\`) || strings.HasPrefix(workspace, "//") {
			workspace = ""
		} else if trusted = s.Trusted(workspace); trusted {
			own = s.projectSettings(s.Abs(workspace))
		}
	}
	c := record.Config{Settings: make(map[string]string), Adapter: hasAdapter(s.globalSettings()) || hasAdapter(own)}
	if own != nil {
		c.SettingsFile = own.file
		flatten(own, "", c.Settings)
	}
	for _, path := range s.serverFiles(workspace, trusted, c.Adapter) {
		s.addServers(&c, path)
	}
	return c
}

func flatten(v *configValue, prefix string, into map[string]string) {
	for key, member := range v.members {
		if member.IsObject() {
			flatten(member, prefix+key+".", into)
		} else if member.Type != gjson.Null {
			into[prefix+key] = member.Raw
		}
	}
}

func hasAdapter(settings *configValue) bool {
	packages := settings.member("packages")
	return packages != nil && strings.Contains(packages.Raw, "pi-mcp-adapter")
}

// serverFiles lists the files that define servers, the weakest first. The adapter
// reads those of other programs too, and does not ask whether a project is trusted.
func (s *Settings) serverFiles(workspace string, trusted, adapter bool) (paths []string) {
	if adapter {
		paths = []string{s.Abs("~/.config/mcp/mcp.json"), s.Abs("~/.agents/mcp.json"), s.Abs("~/.agents/mcp/mcp.json")}
	}
	paths = append(paths, filepath.Join(s.AgentDir, "mcp.json"))
	if workspace != "" && adapter {
		paths = append(paths, filepath.Join(s.Abs(workspace), ".mcp.json"))
	}
	if workspace != "" && (adapter || trusted) {
		paths = append(paths, filepath.Join(s.Abs(workspace), ".pi", "mcp.json"))
	}
	return paths
}

// addServers lays one file over the servers so far. For Pi a definition replaces an earlier
// one whole, while the adapter merges the two.
func (s *Settings) addServers(c *record.Config, path string) {
	if _, read := s.files[path]; !read {
		s.files[path] = nil
		if data, ok := s.readJSONC(path); ok {
			s.files[path] = parseConfigValue(data, s.Shown(path))
		}
	}
	servers := s.files[path].member("mcpServers")
	if servers == nil {
		return
	}
	for _, name := range servers.keys {
		v, entry := servers.member(name), record.ServerEntry{Name: name}
		if path != filepath.Join(s.AgentDir, "mcp.json") {
			entry.File = servers.file
		}
		toggle, off := v.member("enabled"), gjson.False
		if c.Adapter {
			toggle, off = v.member("disabled"), gjson.True
		}
		entry.Off = toggle != nil && toggle.Type == off
		defines := v.member("command") != nil || v.member("url") != nil
		at := slices.IndexFunc(c.Servers, func(e record.ServerEntry) bool { return e.Name == name })
		switch {
		case at < 0 && (defines || toggle != nil):
			c.Servers = append(c.Servers, entry)
		case at >= 0 && (toggle != nil || defines && !c.Adapter):
			c.Servers[at] = entry
		}
	}
}
