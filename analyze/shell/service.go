package shell

import (
	"slices"
	"strings"
)

// launches reports whether the stage leaves a program running, whose fate its status does not tell.
func (s *stage) launches() bool {
	verbs := operands(s.args)
	switch s.program {
	case "tmux", "screen":
		return wordSet(" new new-session new-window -dmS ").hasAny(s.args)
	case "docker", "docker-compose", "podman", "systemctl", "service", "brew", "pm2", "supervisorctl":
		return wordSet(" up start restart ").hasAny(verbs)
	}
	return s.detached && s.role == runs && s.check.Kind == ""
}

// asksLocally reports a request to a server on this machine.
func (s *stage) asksLocally() bool {
	return wordSet(" curl wget http xh nc ").has(s.program) && s.mentions("localhost", "127.0.0.1", "0.0.0.0", "[::1]")
}

var (
	noAnswer   = lazy(`(?m)^curl: \((?:7|28|52|56)\).*|^.*Connection refused.*`)
	response   = lazy(`(?m)^(?:HTTP/[\d.]+ \d|<[!h]|\[?\{)`)
	statusCode = lazy(`(?m)(?:^|[ :=])(000|[1-5]\d\d)(?:$|\s)`)
)

// listen finds whether the command's last request to a local server was answered.
func (t *trial) listen() {
	for i := range t.parts {
		p := &t.parts[i]
		for _, s := range p.stages {
			if s.asksLocally() && !t.Unseen {
				t.Answer = t.answerTo(p, s)
			}
		}
	}
}

func (t *trial) answerTo(p *part, s *stage) Outcome {
	if s.mentions("{http_code}") {
		codes := statusCode().FindAllStringSubmatch(p.text, -1)
		switch {
		case len(codes) == 0:
		case codes[0][1] == "000" && (!s.looped || codes[len(codes)-1][1] == "000"):
			return Failed
		default:
			return Passed
		}
	}
	silent := strings.TrimSpace(strings.TrimPrefix(p.text, "(no output)")) == ""
	others := slices.ContainsFunc(p.stages, func(o *stage) bool { return o != s && o.role >= prints })
	switch {
	case t.succeeded(s):
		return Passed
	case t.fellBack[s], t.suspected(s) && slices.Contains([]int{7, 28, 52, 56}, t.Exit), // curl's statuses for no answer
		!s.looped && !others && noAnswer().MatchString(p.text),
		silent && s.program == "curl" && !s.diverted && !s.isSifted() && !wordSet(" -o -X -d --data --output ").hasAny(s.args):
		return Failed
	case response().MatchString(p.text):
		return Passed
	case silent || others || s.looped || len(p.runners) > 0 && t.Launches:
		return Unknown
	}
	return Passed
}
