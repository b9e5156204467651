package redact

import "strings"

// labelled examines a name and a value that each have a label, on one line or
// several: name: NAME / value: …, key="NAME" value="…", <key>NAME</key><string>…,
// variable "name" { default = … }, --name NAME --value ….
func (sc *scanner) labelled(m mention) bool {
	s := sc.s
	var buf [maxName]byte
	path := skipBack(s, m.start, maxName, func(c byte) bool { return isDotted(c) || oneOf(c, "/:") })
	if at(s, path) == ':' {
		path++
	}
	label, labelStart := wordBefore(s, path, " \t\"':=>")
	if !isLabel(label, "name key variable id set param") {
		return false
	}
	if m.quoted && at(s, m.after) == '>' && sc.elementText(m.role, m.after+1) {
		return true
	}
	reach := clip(s, m.after, window)
	for i := m.after; i < len(reach); i++ {
		if reach[i] == '}' || strings.HasPrefix(reach[i:], "/>") || strings.HasPrefix(reach[i:], "\n\n") {
			break
		}
		end := skip(reach, i, isWord)
		if end == i {
			continue
		}
		word, _ := lastWord(&buf, reach[i:end])
		closingTag := at(s, i-1) == '/'
		switch w := string(word); {
		case closingTag:
		case w == "value", w == "default", w == "body", w == "b" && at(s, i-1) == '-', w == "string" && oneOf(at(s, i-1), "<-"):
			if sc.labelledValue(m, i, end) {
				return true
			}
		case (w == "name" || w == "key") && oneOf(at(s, end), ":=>\""):
			end = len(reach)
		}
		i = end - 1
	}
	// The value may come first, in the same element or item.
	from := max(0, labelStart-window/2)
	if k := strings.LastIndex(s[from:labelStart], "value"); k >= 0 {
		between := s[from+k : labelStart]
		margin := min(marginEnd(s, lineStart(s, labelStart)), labelStart)
		newItem := strings.HasSuffix(s[margin:labelStart], "- ")
		sameItem := !strings.ContainsAny(between, "{}<>") && !newItem && strings.Count(between, "\n") <= 1
		return sameItem && sc.labelledValue(m, from+k, from+k+len("value"))
	}
	return false
}

// labelledValue examines what follows the label at s[start:end], and reports whether that is a value.
func (sc *scanner) labelledValue(m mention, start, end int) bool {
	s := sc.s
	if isQuote(at(s, end)) {
		end++
	}
	i := skip(clip(s, end, window), end, isBlank)
	switch c := at(s, i); {
	case c == '>':
		sc.elementText(m.role, i+1)
	case c == ':', c == '=':
		a := assignment{name: m.name, nameStart: start, role: m.role, colon: c == ':', tight: c == '=' && i == end && !isBlank(at(s, i+1))}
		if value := skip(s, i+1, isBlank); value >= sc.valueEnd {
			sc.assigned(a, value)
		}
	case at(s, start-1) == '-' && i > end:
		sc.stated(m.role, i, Option)
	default:
		return false
	}
	return true
}

// element examines the > at i for <password>value</password>.
func (sc *scanner) element(i int) {
	s := sc.s
	start := skipBack(s, i, maxName, func(c byte) bool { return isDotted(c) || c == ':' })
	if at(s, start-1) == '<' {
		sc.elementText(roleOf(s[start:i]), i+1)
	}
}

// elementText masks the text of the XML element that opens before i, and reports whether it did.
func (sc *scanner) elementText(r role, i int) bool {
	if r == plain || i < sc.valueEnd {
		return false
	}
	s, closing := sc.s, "</"
	if isNewline(at(s, i)) {
		text := skipGap(s, i)
		return at(s, text-1) != '<' && strings.Contains(clip(s, text, window)[text:], closing) && sc.hinted(r, text)
	}
	if strings.HasPrefix(s[i:], "<![CDATA[") {
		i, closing = i+len("<![CDATA["), "]]>"
	}
	end := skip(s, i, func(c byte) bool { return c != '<' && c != '>' && c >= ' ' && c != '"' })
	if closing != "</" {
		end = max(i, end-2)
	}
	if !strings.HasPrefix(s[end:], closing) || !secretText(r, s[i:end]) {
		return false
	}
	sc.addValue(i, end, Assignment)
	return true
}

// column examines a name that heads a column of a Markdown table or of CSV, and
// reports whether it masked a cell below.
func (sc *scanner) column(m mention) bool {
	s := sc.s
	left := skipBack(s, m.start, 24, func(c byte) bool { return c == ' ' || isLetter(c) })
	rule := at(s, left-1)
	inRows := sc.tableStart < m.start && m.start < sc.tableEnd
	if rule != '|' && (rule != ',' || left != m.start) || inRows {
		return false
	}
	line, end := lineStart(s, m.start), lineEnd(clip(s, m.end, window), m.end)
	if rule == ',' && !all(s[m.end:end], func(c byte) bool { return isWord(c) || c == ',' }) {
		return false
	}
	// Cells are counted from the right, since a margin may hold the same sign.
	fromRight := strings.Count(s[m.end:end], string(rule))
	cells := strings.Count(s[min(marginEnd(s, line), m.start):end], string(rule))
	masked := false
	sc.tableStart = end
	for row := 0; end < len(s) && isNewline(s[end]); row++ {
		line = nextLine(s, end)
		end = lineEnd(clip(s, line, 4*window), line)
		ruled := strings.Contains(s[line:end], "--")
		if rule == '|' && row == 0 && !ruled || strings.Count(s[line:end], string(rule)) < cells && !ruled {
			break
		}
		sc.tableEnd = end
		to := end
		for range fromRight {
			to = line + max(0, strings.LastIndexByte(s[line:to], rule))
		}
		from := line + strings.LastIndexByte(s[line:to], rule) + 1
		cell := strings.Trim(s[from:to], " `\"")
		if from > line && chosen(m.role, cell) {
			from += strings.Index(s[from:to], cell)
			sc.add(from, from+len(cell), Assignment)
			masked = true
		}
	}
	return masked
}

// secretData masks the values under the "data:" that ends at i, in a Kubernetes Secret.
func (sc *scanner) secretData(i int) {
	s := sc.s
	if i < sc.dataEnd {
		return
	}
	const kind, reach = "kind: Secret", 16 * window
	before, after := s[max(0, i-reach):i], clip(s, i, reach)[i:]
	before = before[max(0, strings.LastIndex(before, "---")):]
	after, _, _ = strings.Cut(after, "---")
	nearest := after[max(0, strings.Index(after, "kind: ")):] // kubectl prints the kind after the data
	if k := strings.LastIndex(before, "kind: "); k >= 0 {
		nearest = before[k:]
	}
	if !strings.HasPrefix(nearest, kind) || isLetter(at(nearest, len(kind))) {
		return
	}
	indented(s, i, func(start, end int) {
		sc.dataEnd = end
		key := skip(s, start, isDotted)
		value := skip(s, key+1, isBlank)
		if at(s, key) == ':' && value > key+1 && value < end && !oneOf(s[value], "|>") {
			from, to, quoted := valueAt(s, value)
			if secretText(secret, s[from:to]) {
				sc.add(from, extend(s, from, to, quoted), Assignment)
			}
		}
	})
}

// tagged examines an XML element that has attributes: <Password Type="text">value</Password>.
func (sc *scanner) tagged(m mention) bool {
	s := clip(sc.s, m.end, window)
	start := skipBack(s, m.start, maxName, func(c byte) bool { return isWord(c) || c == ':' })
	if at(s, start-1) != '<' || at(s, m.end) != ' ' {
		return false
	}
	end := m.end + strings.IndexByte(s[m.end:], '>') + 1
	return end > m.end && at(s, end-2) != '/' && sc.hinted(m.role, end)
}

// parallel examines a list of names and a list of their values:
// (user, password) VALUES ('a', 'value'), [user, password] = ["a", "value"].
func (sc *scanner) parallel(m mention) bool {
	s := clip(sc.s, m.end, 2*window)
	inList := func(c byte) bool { return isWord(c) || oneOf(c, ", `\"") }
	from, i := skipBack(s, m.start, window, inList), skip(s, m.end, inList)
	if !oneOf(at(s, from-1), "([") || !oneOf(at(s, i), ")]") {
		return false
	}
	i = skipGap(s, i+1)
	end := skip(s, i, func(c byte) bool { return isLetter(c) || c == '=' })
	if !among(s[i:end], "values =") {
		return false
	}
	if i = skipGap(s, end); !oneOf(at(s, i), "([") {
		return false
	}
	for range strings.Count(s[from:m.start], ",") {
		if i = skipGap(s, i+1); isQuote(at(s, i)) {
			i = max(i, quotedEnd(s, i))
		}
		i = skip(s, i, func(c byte) bool { return c != ',' && !isNewline(c) })
	}
	i = skipGap(s, min(i+1, len(s)))
	return isQuote(at(s, i)) && sc.hinted(m.role, i)
}
