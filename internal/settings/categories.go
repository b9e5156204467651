package settings

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"piscope/internal/record"
	"piscope/internal/scan"
)

// ContextConfig says how the context window is divided up and counted.
type ContextConfig struct {
	// Categories are in display order and end with unattributed, free, buffer.
	Categories []record.Category
	// TokenizerCommand is a shell command that the user has allowed, or empty.
	TokenizerCommand string
}

// contextConfigPath is below the agent directory or a project's .pi.
const contextConfigPath = "extensions/pi-context-usage/config.json"

// ContextConfig reads pi-context-usage's global configuration and that of the
// trusted project around cwd, or file alone if it is given. The only error is
// that file cannot be read: invalid content is a warning and gives the defaults.
func (s *Settings) ContextConfig(cwd, file string, trustProject bool) (ContextConfig, error) {
	userPath, projectPath := filepath.Join(s.AgentDir, contextConfigPath), ""
	if file != "" {
		path := s.Abs(file)
		if _, err := readConfig(path); err != nil {
			return ContextConfig{}, fmt.Errorf("cannot read config %s: %s", s.Shown(path), scan.Cause(err))
		}
		// Naming a project's file does not make its command the user's own.
		if path != userPath && strings.HasSuffix(filepath.ToSlash(path), "/.pi/"+contextConfigPath) {
			userPath, projectPath = "", path
		} else {
			userPath = path
		}
	} else if root := gitRootAbove(cwd); root != "" && (trustProject || s.Trusted(cwd)) {
		projectPath = filepath.Join(root, ".pi", contextConfigPath)
	}
	if projectPath == userPath {
		projectPath = ""
	}

	user, project := s.readContextConfig(userPath), s.readContextConfig(projectPath)
	merged := user.overlaid(project)
	categories, fault := configuredCategories(merged)
	if fault != nil {
		s.Warn(record.BadConfig, fault.file, fault.cause+"; using the default categories and tokenizer")
		return ContextConfig{Categories: record.DefaultCategories()}, nil
	}
	command := tokenizerCommand(merged)
	if own := tokenizerCommand(user); !trustProject && command != "" && command != own {
		s.Warn(record.BadConfig, project.file, "the project's tokenizer command was not run; pass --trust-project to allow it")
		command = own
	}
	return ContextConfig{Categories: categories, TokenizerCommand: command}, nil
}

// gitRootAbove is the nearest directory at or above dir that holds a .git. It is
// empty if there is none, or if dir is not a directory of this machine.
func gitRootAbove(dir string) string {
	if !filepath.IsAbs(dir) {
		return ""
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return ""
	}
	for dir = filepath.Clean(dir); ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// readContextConfig returns nil for a file that is absent or unusable.
func (s *Settings) readContextConfig(path string) *configValue {
	if path == "" {
		return nil
	}
	raw, ok := s.readJSONC(path)
	if !ok {
		return nil
	}
	config := parseConfigValue(raw, s.Shown(path))
	if !config.IsObject() {
		s.Warn(record.BadConfig, config.file, "ignored: not a JSON object")
		return nil
	}
	return config
}

func tokenizerCommand(config *configValue) string {
	return strings.TrimSpace(config.member("tokenizer").text())
}

// A configFault is the reason a configuration is invalid, and the file to fix.
type configFault struct{ file, cause string }

func faultAt(v *configValue, format string, args ...any) *configFault {
	return &configFault{v.file, fmt.Sprintf(format, args...)}
}

// configuredCategories validates config and applies it to the defaults.
func configuredCategories(config *configValue) ([]record.Category, *configFault) {
	if v := config.member("tokenizer"); v != nil && !v.isText() {
		return nil, faultAt(v, `"tokenizer" must be a string`)
	}
	categories := record.DefaultCategories()
	entries := config.member("categories")
	if entries == nil {
		return categories, nil
	}
	if !entries.IsObject() {
		return nil, faultAt(entries, `"categories" must be an object`)
	}
	for _, id := range entries.orderedKeys() {
		entry := entries.member(id)
		fault := checkCategoryTypes(entry)
		if fault == nil {
			if i := categoryIndex(categories, id); i >= 0 {
				fault = overrideCategory(&categories[i], entry)
			} else {
				categories, fault = insertCategory(categories, id, entry)
			}
		}
		if fault != nil {
			fault.cause = fmt.Sprintf("category %q: %s", id, fault.cause)
			return nil, fault
		}
	}
	return categories, checkSectionClaims(categories, entries)
}

func categoryIndex(categories []record.Category, id string) int {
	return slices.IndexFunc(categories, func(c record.Category) bool { return c.ID == id })
}

func checkCategoryTypes(entry *configValue) *configFault {
	if !entry.IsObject() {
		return faultAt(entry, "must be an object")
	}
	for _, key := range []string{"label", "after"} {
		if v := entry.member(key); v != nil && !v.isText() {
			return faultAt(v, "%q must be a string", key)
		}
	}
	if v := entry.member("sections"); v != nil {
		if _, ok := v.texts(); !ok {
			return faultAt(v, `"sections" must be an array of strings`)
		}
	}
	if v := entry.member("color"); v != nil && !v.isText() {
		if !v.isNumber() || v.Num < 0 || v.Num > 255 || v.Num != math.Trunc(v.Num) {
			return faultAt(v, `"color" must be a string or a whole number from 0 to 255`)
		}
	}
	return nil
}

func overrideCategory(c *record.Category, entry *configValue) *configFault {
	if v := entry.member("sections"); v != nil {
		c.Sections, _ = v.texts()
		takesSections := []string{record.CategoryTools, record.CategoryMCP, record.CategoryMemory, record.CategorySkills}
		if len(c.Sections) > 0 && !slices.Contains(takesSections, c.ID) {
			return faultAt(v, "cannot claim sections")
		}
	}
	if v := entry.member("after"); v != nil {
		return faultAt(v, `"after" cannot move a built-in category`)
	}
	if v := entry.member("label"); v != nil {
		c.Label = v.text()
	}
	if color := configuredColor(entry.member("color")); color.Kind != record.NoColor {
		c.Color = color
	}
	return nil
}

func insertCategory(categories []record.Category, id string, entry *configValue) ([]record.Category, *configFault) {
	c := record.Category{ID: id, Label: entry.member("label").text(), Color: parseColor("dim")}
	c.Sections, _ = entry.member("sections").texts()
	if c.Label == "" || len(c.Sections) == 0 {
		return nil, faultAt(entry, `a new category needs a "label" and at least one name in "sections"`)
	}
	if v := entry.member("color"); v != nil {
		c.Color = configuredColor(v)
	}
	at := categoryIndex(categories, record.CategoryMessages)
	if v := entry.member("after"); v != nil {
		content := categories[:categoryIndex(categories, record.CategoryUnattributed)]
		at = categoryIndex(content, v.text()) + 1
		if at == 0 {
			return nil, faultAt(v, `"after" names %q, which is not a content category defined before it`, v.text())
		}
	}
	return slices.Insert(categories, at, c), nil
}

func configuredColor(v *configValue) record.Color {
	if v.isNumber() {
		return record.Color{Kind: record.PaletteColor, Index: uint8(v.Num)}
	}
	return parseColor(v.text())
}

func checkSectionClaims(categories []record.Category, entries *configValue) *configFault {
	owners := make(map[string]string)
	for _, c := range categories {
		for _, section := range c.Sections {
			owner, taken := owners[section]
			if !taken {
				owners[section] = c.ID
				continue
			}
			// Defaults never clash, so one of the two lists was written in a file.
			written := entries.member(c.ID).member("sections")
			if written == nil {
				written = entries.member(owner).member("sections")
			}
			return faultAt(written, "section %q is claimed twice, by %q and by %q", section, owner, c.ID)
		}
	}
	return nil
}
