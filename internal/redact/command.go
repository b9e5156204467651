package redact

import (
	"slices"
	"strings"
	"sync"
)

// printers are the commands that put text of their own into a pipe or a file.
const printers = "echo printf yes cat tee sed"

// feedsByName indexes feeds by each alternative of their first word.
var feedsByName = sync.OnceValue(func() map[string][]*feed {
	byName := map[string][]*feed{}
	for name := range strings.FieldsSeq(printers + " send") {
		byName[name] = nil
	}
	for i := range feeds {
		first, _, _ := strings.Cut(feeds[i].command, " ")
		for name := range strings.SplitSeq(first, "|") {
			byName[name] = append(byName[name], &feeds[i])
		}
	}
	return byName
})

// matches reports whether word is one of the alternatives in a word of feed.command.
func matches(word, alternatives string) bool {
	for name := range strings.SplitSeq(alternatives, "|") {
		stem, open := strings.CutSuffix(name, "*")
		if word == name || open && strings.HasPrefix(word, stem) || name[0] == '*' && strings.HasSuffix(word, name[1:]) {
			return true
		}
	}
	return false
}

// arguments returns the words without those of the command's name, and how many
// of them came before the last of those. words starts after the first.
func (f *feed) arguments(words []shellWord) (rest []shellWord, before int, ok bool) {
	_, names, _ := strings.Cut(f.command, " ")
	rest = words
	for name := range strings.FieldsSeq(names) {
		i := slices.IndexFunc(rest[before:], func(w shellWord) bool { return matches(w.text, name) })
		if i < 0 {
			return nil, 0, false
		}
		option := at(name, 0) == '-'
		rest = slices.Delete(slices.Clone(rest), before+i, before+i+1)
		if !option {
			before += i
		}
	}
	return rest, before, true
}

// program examines the command whose name, a key of feedsByName, is at start.
func (sc *scanner) program(name string, start int) {
	s := sc.s
	end := start + len(strings.TrimSuffix(name, "*"))
	switch name {
	case "send":
		sc.answer(start, past(s, end, "line"))
		return
	case "net":
		sc.share(end)
	}
	if strings.HasSuffix(name, "*") {
		end = skip(clip(s, end, maxName), end, isSlug)
	}
	end = past(s, end, ".exe")
	if isQuote(at(s, end)) && at(s, end+1) == ',' { // a list of arguments in code
		end += 2
	} else if !isBlank(at(s, end)) {
		return
	}
	if isDotted(at(s, start-1)) && !startsLine(s, start) {
		return
	}
	st := readStage(s, end)
	for _, f := range feedsByName()[name] {
		if words, before, ok := f.arguments(st.words); ok {
			for place := range strings.FieldsSeq(f.takes) {
				sc.place(f, place, words, before, start)
			}
		}
	}
	sc.pipeline(name, start, st)
}

// place masks the arguments at one of the places of f, whose name is at start.
func (sc *scanner) place(f *feed, place string, words []shellWord, before, start int) {
	switch {
	case place[0] == '<':
	case place == "=":
		for _, w := range f.operands(words[before:]) {
			sc.fedPair(w, '=')
		}
	case place == "?":
		if rest := f.operands(words[before:]); len(rest) == 2 && SecretKey(rest[0].text) && !isLabel(rest[0].text, "credential credentials") {
			sc.fed(rest[1])
		}
	case place[0] == ':':
		if rest := f.operands(words[before:]); len(rest) == 1 && !strings.Contains(rest[0].text, "://") && (place == ":" || strings.Contains(rest[0].text, ":")) {
			sc.fedPair(rest[0], ':')
		}
	case place == "{":
		for _, w := range words {
			sc.patchedSecret(w)
		}
	case place == "/":
		if rest := f.operands(words[before:]); len(rest) > 0 && isLetter(at(rest[0].text, 0)) && !inSentence(sc.s, start) {
			rest[0].text, _, _ = strings.Cut(rest[0].text, "@")
			if slash := strings.IndexByte(rest[0].text, '/'); slash > 0 {
				sc.fed(rest[0].from(slash + 1))
			}
		}
	case isDigit(place[0]) && len(place) <= 2:
		operands, n := f.operands(words[before:]), int(place[0]-'0')
		if len(operands) < n {
			return
		}
		if len(place) > 1 {
			n = len(operands)
		}
		// A sentence that names the command goes on with words too.
		w := operands[n-1]
		setting := f.command[0] == 'v' && strings.Contains(strings.TrimRight(w.text, "="), "=") // vault login role=web
		if prose := n < len(operands) || inSentence(sc.s, start); !setting && (w.quoted || !prose || chosen(password, w.text)) {
			sc.fed(w)
		}
	default:
		sc.fedOption(place, words, inSentence(sc.s, start))
	}
}

func (sc *scanner) fedOption(place string, words []shellWord, prose bool) {
	option := strings.TrimRight(place, "+=?")
	for i, w := range words {
		rest, found := strings.CutPrefix(w.text, option)
		switch joined := strings.HasSuffix(place, "+"); {
		case !w.quoted && (w.text == "ssh" || w.text == "scp" || w.text == "rsync"): // the options from here on are theirs
			return
		case !found, joined && (rest == "" || startsWithAny(w.text, "-print", "-password", "-path", "-prune", "-perm")):
			continue
		case joined, isQuote(at(rest, 0)):
			w = w.from(len(option))
		case at(rest, 0) == '=':
			w = w.from(len(option) + 1)
		case rest == "" && i+2 < len(words) && words[i+1].text == "=":
			w = words[i+2]
		case rest == "" && i+1 < len(words):
			w = words[i+1]
		default:
			continue
		}
		if strings.HasSuffix(place, "=") {
			sc.fedPair(w, '=')
			continue
		}
		if sure := option[0] == '-' || w.quoted || !prose; sure && !strings.HasSuffix(place, "?") || !sure && chosen(password, w.text) || chosen(secret, w.text) {
			sc.fed(w.from(past(w.text, 0, "pass:")))
		}
		if len(option) == len("-p") { // a second one belongs to a command that this one runs
			return
		}
	}
}

// operands returns the words that are neither options nor their values.
func (f *feed) operands(words []shellWord) (operands []shellWord) {
	for i := 0; i < len(words); i++ {
		switch w := words[i]; {
		case among(w.text, valuedOptions), w.text != "" && slices.Contains(strings.Fields(f.valued), w.text):
			i++
		case w.text == "2", at(w.text, 0) == '/' && all(w.text[1:], isLetter): // 2>, and an option on Windows
		case at(w.text, 0) != '-':
			operands = append(operands, w)
		}
	}
	return operands
}

// inSentence reports whether the word at i follows plain words that start with a capital.
func inSentence(s string, i int) bool {
	line := lineStart(s, i)
	if at(s, line) == esc {
		line = pastEscape(s, min(i, line+len("\x1b[")))
	}
	text, _ := lineText(s, line)
	lead := s[min(text, i):i]
	return isUpper(at(lead, 0)) && !isUpper(at(lead, 1)) && !strings.ContainsAny(lead, "`$=\\:")
}

// pipeline follows the text that the stage st holds to where it is read or written.
func (sc *scanner) pipeline(name string, start int, st stage) {
	s, text := sc.s, st.input
	if among(name, "echo printf yes") {
		text = printed(name, st.words)
	}
	if name == "sed" {
		sc.substituted(st.words)
	}
	if len(text) == 0 && st.marker == "" || start < sc.fedEnd {
		return
	}
	grouped := strings.ContainsAny(s[lineStart(s, start):start], "({")
	reader := st
	reader.words = slices.Insert(slices.Clone(st.words), 0, shellWord{text: name})
	const mostStages = 4
	for range mostStages {
		to, next := sinkOf(reader), reader.pipe(s, grouped)
		if to.codes && next >= 0 && sinkOf(readStage(s, next)) != (sink{}) { // what reads it next knows more
			to = sink{}
		}
		if to != (sink{}) {
			if name == "printf" && len(st.words) == 2 { // printf 'NAME=%s' value
				to.lead, _, _ = strings.Cut(st.words[0].text[:strings.LastIndexByte(st.words[0].text, '%')+1], "%")
			}
			for _, w := range text {
				for _, line := range w.lines() {
					sc.fedLine(to, line)
				}
			}
			for _, line := range st.hereDocument(s) {
				sc.fedLine(to, line)
				sc.fedEnd = line.start
			}
			return
		}
		if next < 0 {
			return
		}
		reader, grouped = readStage(s, next), false
	}
}

// substituted examines the arguments of sed for a replacement in a file of credentials.
func (sc *scanner) substituted(words []shellWord) {
	for _, w := range words {
		if at(w.text, 0) != 's' || !oneOf(at(w.text, 1), "/|#") {
			continue
		}
		if parts := strings.Split(w.text, w.text[1:2]); len(parts) == 4 {
			start := w.start + len("s//") + len(parts[1])
			sc.fedLine(sink{file: SourceOfPath(words[len(words)-1].text)}, shellWord{text: parts[2], start: start})
		}
	}
}

// printed returns the words that echo, printf or yes prints.
func printed(name string, words []shellWord) []shellWord {
	for len(words) > 0 && among(words[0].text, "-n -e -ne -en --") {
		words = words[1:]
	}
	if name != "printf" || len(words) < 2 || !strings.Contains(words[0].text, "%") {
		return words
	}
	if strings.HasPrefix(words[0].text, "%s:%s") && len(words) == 3 { // a user, then the password
		return words[2:]
	}
	return words[1:]
}

// A sink is what makes a stage's input secret. The zero value is nothing.
type sink struct {
	file  Source // the input is written to this store
	lead  string // what comes before it on its line there
	reads string // or read as one of the places that start with "<" in feed.takes
	codes bool   // or encoded or decoded, as is done for a header or a manifest
	named bool   // or given to a command that names a secret, which is only a hint
}

func sinkOf(st stage) (to sink) {
	if len(st.words) == 0 || among(st.words[0].text, "grep egrep rg") {
		return to
	}
	to.file, to.codes = SourceOfPath(st.output), st.words[0].text == "base64"
	tee, prints := false, among(st.words[0].text, "echo printf")
	for i, w := range st.words {
		name := w.text
		if _, program, found := strings.Cut(name, "bin/"); found {
			name = program
		}
		if tee && to.file.None() {
			to.file = SourceOfPath(name)
		}
		tee, to.named = tee || name == "tee", to.named || !prints && variableName(name)
		if strings.HasPrefix(name, "--") && strings.HasSuffix(name, "stdin") && holdsAny(name, "pass", "token", "secret", "key") {
			to.reads = "<"
		}
		for _, f := range feedsByName()[name] {
			_, place, found := strings.Cut(f.takes, "<")
			if _, _, ok := f.arguments(st.words[i+1:]); found && ok && !prints && len(to.reads) < 2 {
				to.reads = "<" + place
			}
		}
	}
	return to
}

// fedLine masks the secrets in a line of input.
func (sc *scanner) fedLine(to sink, line shellWord) {
	switch {
	case to.reads == "<f":
		sc.ftpLogin(line)
	case len(to.reads) > 1:
		sc.fedPair(line, to.reads[1])
	case to.reads != "" && !among(line.text, "y n"), to.named && chosen(secret, line.text): // y and n answer a question
		sc.fed(line)
	case to.codes && to.file.None():
		if start := encodedPassword(line.text); start >= 0 {
			sc.fed(line.from(start))
		}
	default:
		for _, m := range to.file.Find(to.lead + line.text) {
			if from, end := max(0, m.Start-len(to.lead)), m.End-len(to.lead); from < end && !reference(line.text[from:end]) {
				sc.add(line.start+from, line.start+end, m.Kind)
			}
		}
	}
}

// fedPair masks the value after the sign in w, unless it is an ordinary setting.
func (sc *scanner) fedPair(w shellWord, sign byte) {
	name, v, found := strings.Cut(w.text, string(sign))
	switch setting := Switch(v) || len(v) <= len("65535") && all(v, isDigit) || among(v, "production staging development test debug info"); {
	case !found && sign == ':':
		sc.fed(w)
	case found && (sign == ':' || !setting || SecretKey(name)):
		sc.fed(w.from(len(name) + 1))
	}
}

// fed masks w whatever it looks like, unless it only says where the secret is.
func (sc *scanner) fed(w shellWord) {
	v := clip(w.text, 0, window)
	elsewhere := location(v) && !strings.Contains(v, "://") || v == "stdin" || variableName(v) ||
		startsWithAny(v, "file:", "fileb:", "env:", "fd:", "op://") || at(v, 0) == '@' && strings.ContainsAny(v, "./")
	ports := strings.Contains(v, ":") && strings.Trim(v, "0123456789.:") == "" // docker run --name mongo -p 1:2
	helpText := !w.quoted && (oneOf(at(v, 0), "-[") || commonWord(v) || among(v, "secret pass passphrase name"))
	if !placeholder(v) && !elsewhere && !ports && !helpText && !strings.HasPrefix(v, Mask) {
		sc.add(w.start, w.start+len(w.text), Option)
	}
}
