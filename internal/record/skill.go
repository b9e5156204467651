package record

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// SkillPrompt is the Subtype of the message that oh-my-pi puts in place of /skill:NAME.
const SkillPrompt = "skill-prompt"

// skillBlock is what Pi puts in place of /skill:NAME, before the user's own words.
var skillBlock = regexp.MustCompile(`(?s)^<skill name="([^"]+)".*?\n</skill>(?:\n\n|\s*$)`)

// Skill is the name of the skill that the user invoked with a prompt whose text this is, and the
// words typed after it. The name is empty for any other entry.
func (e *Entry) Skill(text string) (name, words string) {
	switch {
	case e.Role != User:
	case e.Subtype == SkillPrompt:
		details := gjson.GetBytes(e.Raw, "details")
		if e.Kind == Message {
			details = gjson.GetBytes(e.Raw, "message.details")
		}
		// Words that were taken out of the text must not come back from the details.
		if words = details.Get("args").Str; strings.Contains(text, words) {
			return details.Get("name").Str, words
		}
	case strings.HasPrefix(text, "<skill "):
		if m := skillBlock.FindStringSubmatch(text); m != nil {
			return m[1], text[len(m[0]):]
		}
	}
	return "", ""
}

// Typed is the text of e as the user typed it: a skill is its command. Mask the result.
func (e *Entry) Typed(text string) string {
	if name, words := e.Skill(text); name != "" {
		return strings.TrimSpace("/skill:" + name + " " + words)
	}
	return text
}
