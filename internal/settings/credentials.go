package settings

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"piscope/internal/redact"
)

// credentialFiles are the files of the agent directory that can hold keys and tokens.
var credentialFiles = []string{"auth.json", "models.json", "mcp.json", "mcp-auth.json"}

// Credentials returns the user's own keys and tokens, to be masked. Commands
// and references to variables are not followed.
func (s *Settings) Credentials() []string {
	var secrets []string
	for _, name := range credentialFiles {
		if data, ok := s.configText(filepath.Join(s.AgentDir, name)); ok {
			eachString(string(data), func(v configString) { secrets = append(secrets, v.secrets()...) })
		}
	}
	return slices.DeleteFunc(secrets, func(v string) bool { return !redact.Distinctive(v) })
}

// A configString is a string value, and where it lies.
type configString struct {
	holder, key string // the keys of its object and of itself; an item has its array's
	before      string // the previous item
	value       string
}

// deepestKept is how many of the innermost levels eachString is sure to remember.
const deepestKept = 10_000

// eachString checks no grammar, so that a file with comments or a slip in it
// still gives up its keys.
func eachString(text string, use func(configString)) {
	stack := []configString{{}}
	for i := 0; i < len(text); i++ {
		if len(stack) > 2*deepestKept {
			stack = slices.Delete(stack, 0, deepestKept)
		}
		top := &stack[len(stack)-1]
		switch text[i] {
		case '{':
			stack = append(stack, configString{holder: top.key})
		case '[':
			stack = append(stack, configString{holder: top.holder, key: top.key})
		case '}', ']':
			stack = stack[:max(1, len(stack)-1)]
		case '"':
			start := i
			for i++; i < len(text) && text[i] != '"' && text[i] != '\n'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			value, end := text[start+1:min(i, len(text))], min(i+1, len(text))
			if strings.Contains(value, `\`) {
				_ = json.Unmarshal([]byte(text[start:end]), &value) // a damaged string stays as it is written
			}
			if strings.HasPrefix(strings.TrimLeft(text[end:], " \t\r\n"), ":") {
				top.key = value
				continue
			}
			top.before, top.value = top.value, value
			use(*top)
		}
	}
}

func (v configString) secrets() []string {
	switch key := strings.ToLower(v.key); {
	case v.holder == "env", v.holder == "headers":
		return inTemplate(v.key, v.value)
	case key == "args":
		return inArgument(v.before, v.value)
	case key == "access", key == "refresh", strings.HasSuffix(key, "token"):
		return redact.InSetting("secret", v.value)
	case key == "key", redact.SecretKey(v.key):
		return inTemplate("secret", v.value)
	case strings.HasSuffix(key, "url"):
		return redact.InSetting("", v.value)
	}
	return nil
}

// inArgument reads "--token VALUE", "--token=VALUE", "NAME=VALUE", "Header: VALUE" or a bare value.
func inArgument(before, arg string) []string {
	name := ""
	if strings.HasPrefix(before, "-") && !strings.Contains(before, "=") {
		name = before
	}
	if i := strings.IndexAny(arg, "=:"); i > 0 && !strings.HasPrefix(arg[i:], "://") && strings.Trim(arg[i:], "=") != "" {
		found := inArgument("-"+arg[:i], strings.TrimSpace(arg[i+1:]))
		if !redact.SecretKey(name) {
			return found
		}
		return append(found, redact.InSetting(name, arg)...)
	}
	if strings.Contains(arg, "${") {
		return inTemplate(name, arg)
	}
	return redact.InSetting(name, arg)
}

// inTemplate reads a value as Pi does: "!" starts a command, $NAME and ${NAME}
// stand for variables, and "$$" and "$!" are escapes.
func inTemplate(name, value string) []string {
	if strings.HasPrefix(value, "!") {
		return nil
	}
	var text strings.Builder
	for i := 0; i < len(value); i++ {
		if value[i] != '$' || i+1 == len(value) {
			text.WriteByte(value[i])
			continue
		}
		rest := value[i+1:]
		after := strings.TrimLeftFunc(strings.TrimPrefix(rest, "{"), inVariableName)
		switch next := rest[0]; {
		case next == '$', next == '!':
			text.WriteByte(next)
			i++
		case next == '{' && strings.HasPrefix(after, "}"), inVariableName(rune(next)) && next > '9':
			// The name is that of the whole value, of which only parts are known.
			if next == '{' {
				after = after[1:]
			}
			return append(redact.InSetting("", text.String()), inTemplate("", " "+after)...)
		default:
			text.WriteByte('$')
		}
	}
	return redact.InSetting(name, text.String())
}

func inVariableName(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}
