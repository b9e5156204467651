package shell

import (
	"regexp"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
)

var (
	checkCommand = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(?:(?:npm|pnpm|yarn|bun|mise|go|cargo|make) (?:run )?(?:test|build|lint|check|vet)|tsc|tsgo|pytest|vitest|jest)\b`)
	})
	faultLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^(?:.*error TS\d+|npm error|--- FAIL|FAILED |\w*Error:|ERROR:|error:|fatal:).*`)
	})
	readCommand = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:cd \S+ && )?(?:cat|grep|rg|sed|head|tail|ls|find|diff|git (?:log|diff|show))\b`)
	})
)

// Judge gives the verdict on a run.
func Judge(run Run) *Verdict {
	v, reads := new(Verdict), readCommand().MatchString(run.Command)
	if reads && !run.Flagged {
		return v
	}
	output := strings.TrimSpace(WithoutEscapes(run.Output()))
	last := output[strings.LastIndexByte(output, '\n')+1:]
	v.Aborted, v.TimedOut = run.Aborted || run.Flagged && SaysAborted(last), strings.HasPrefix(last, "Command timed out")
	v.Obstacle = strings.Clone(faultLine().FindString(output))
	v.Harmless = run.Flagged && (v.Aborted || reads && last == ExitPrefix+"1" && v.Obstacle == "")
	v.Hidden = !run.Flagged && v.Obstacle != ""
	v.Failed = v.Hidden || run.Flagged && !v.Harmless
	if v.Failed && v.Obstacle == "" {
		v.Obstacle = strings.Clone(last)
		if lines, named := CauseLines(strings.TrimSuffix(output, last)); named {
			v.Obstacle = strings.Clone(lines[len(lines)-1])
		}
	}
	if v.Failed && !strings.HasPrefix(v.Obstacle, ExitPrefix) {
		v.Signature = xxh3.HashString(Pattern(v.Obstacle))
	}
	if key := checkCommand().FindString(run.Command); key != "" && !reads {
		v.Checks = []Check{{Kind: Mixed, Key: key}}
		if v.Failed {
			v.Checks[0].Outcome = Failed
		} else if !v.Aborted && !run.Unseen {
			v.Checks[0].Outcome = Passed
		}
	}
	return v
}
