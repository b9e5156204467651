package review

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"piscope/analyze/work"
	"piscope/internal/record"
)

const (
	// From one objection to the next there are at most so many replies, and so many other prompts.
	objectionGap, calmPrompts = 14, 1
	// Only the start of a prompt is read, since the rest is often pasted.
	openingBytes = 200
)

// A userWatch follows the times in a row that a user stopped or corrected the agent.
type userWatch struct {
	// Of the turn so far:
	stopped int  // the line of the abort that ended it, or 0
	worked  bool // the agent had done something by then
	done    bool // a reply finished it
	replies int  // since the last objection

	// Of the run of objections:
	run     Struggle
	words   string // the first rebuke, or else the first objection; not masked
	rebuked bool
	// calm counts the other prompts since the latest objection, and calmWithin those between objections.
	calm, calmWithin int
}

func (u *userWatch) reply(e *work.Step) {
	u.replies++
	u.stopped, u.done = 0, len(e.Calls) == 0 && !e.Failed()
	if e.Stop == record.StopAborted {
		u.stopped = e.Line
	} else if !e.Failed() {
		u.worked = true
	}
}

// prompt takes an abort for an objection only if the agent had begun to work and was not then
// told to go on. One that comes at once is a user mending their own prompt.
func (f *StruggleFinder) prompt(e *work.Step) {
	u := &f.user
	text := e.Typed(strings.Join(record.Texts(e.Blocks), " "))
	opening := promptWords(text)
	stopped := u.stopped != 0 && u.worked && !resumes(opening)
	rebuke := rebukes(opening)
	objects := e.Counted() && e.Turn.Number > 1 && (stopped || rebuke)
	if u.run.Failures > 0 && u.calm == 0 {
		u.run.Resolved = u.done && (!objects || u.replies > objectionGap)
	}
	if u.calm > calmPrompts || u.replies > objectionGap {
		f.closeUser()
	}
	switch {
	case objects:
		if u.run.Failures == 0 {
			u.run = Struggle{Position: e.Position(), Kind: UserStruggle, Source: e.Session, Started: e.Time}
			u.words, u.rebuked, u.calm, u.calmWithin = text, false, 0, 0
		}
		if rebuke && !u.rebuked {
			u.words, u.rebuked = text, true
		}
		u.run.Failures++
		u.calmWithin += u.calm
		u.run.EndLine, u.run.Resolved, u.calm, u.replies = e.Line, false, 0, 0
	case u.worked:
		u.calm++
	}
	u.stopped, u.worked, u.done = 0, false, false
}

func (f *StruggleFinder) closeUser() {
	u := &f.user
	if s := u.run; s.Failures >= fewestFailures && u.calmWithin < s.Failures-1 {
		s.Obstacle, s.Attempts, s.Resolved = f.mask.Preview(u.words, quoteRunes), s.Failures, s.Resolved || u.done
		if s.Resolved {
			s.Attempts++
		}
		f.ended = append(f.ended, s)
	}
	u.run, u.words = Struggle{}, ""
}

// promptWords is the first words in lower case, without apostrophes, each between spaces.
func promptWords(text string) string {
	words := append(make([]byte, 0, openingBytes+2), ' ')
	for _, r := range text[:min(len(text), openingBytes)] + " " {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			words = utf8.AppendRune(words, unicode.ToLower(r))
		case r != '\'' && r != '’' && words[len(words)-1] != ' ':
			words = append(words, ' ')
		}
	}
	return string(words)
}

func startsWithAny(words string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(p string) bool { return len(words) > len(p)+1 && words[len(p)+1] == ' ' && words[1:len(p)+1] == p })
}

// resumes reports a prompt that lets the agent go on, or adds to its task.
func resumes(words string) bool {
	return startsWithAny(words, "continue", "go on", "go ahead", "carry on", "keep going", "proceed", "resume", "sorry", "oops",
		"also", "and", "oh", "btw", "ok", "okay", "yes", "thanks")
}

var objections = []string{
	" thats not ", " that is not ", " this is not ", " not what i ", " i said ", " i told you ", " i asked ",
	" is wrong ", " thats wrong ", " still wrong ", " still broken ", " still not ", " still no ", " still the same ", " still looks ",
	" still fail", " still doesnt ", " still does not ", " still dont ", " still cant ", " still isnt ", " still get", " still see", " still crash",
	" same error ", " same problem ", " same issue ", " doesnt work ", " does not work ", " didnt work ", " did not work ", " not working ",
	" you didnt ", " you did not ", " you havent ", " you broke ", " you forgot ", " why did you ", " why do you ", " why are you ", " why would you ",
	" wtf ", " ffs ", " fuck", " idiot", " stupid ",
}

// objectionStart is in bytes, and no objection is shorter.
const objectionStart = 4

// objectionsByStart spares a search of each prompt for each phrase.
var objectionsByStart = sync.OnceValue(func() map[string][]string {
	byStart := make(map[string][]string)
	for _, p := range objections {
		byStart[p[:objectionStart]] = append(byStart[p[:objectionStart]], p)
	}
	return byStart
})

// rebukes reports a prompt that says, in English, that the last answer was wrong.
func rebukes(words string) bool {
	refuses := startsWithAny(words, "no", "nope", "wrong", "stop", "undo", "revert", "still") &&
		!startsWithAny(words, "no need", "no thanks", "no problem", "no worries", "still there") && strings.Count(words, " ") > 2
	for rest := words; !refuses && len(rest) >= objectionStart; rest = rest[1+strings.IndexByte(rest[1:], ' '):] {
		refuses = slices.ContainsFunc(objectionsByStart()[rest[:objectionStart]], func(p string) bool { return strings.HasPrefix(rest, p) })
	}
	return refuses
}
