package browsertest

import (
	"bufio"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	st "piscope/internal/sessiontest"
)

//go:embed testdata/links.js
var followLinks string

type followed struct {
	Count  int      `json:"count"`
	Faults []string `json:"faults"`
}

func (p *tab) followLinks() followed {
	p.t.Helper()
	return evalIn[followed](p, followLinks+"\nfollowLinks()")
}

func TestEveryLink(t *testing.T) {
	t.Parallel()
	browserProgram(t) // or only the subtests would skip
	sh := demoShell(t)
	pages := map[string][]string{"history": nil, "history since": {"--since", "2026-06-25"}}
	for _, filter := range [][]string{{"--since", "2026-07-09T13:38"}, {"--until", "2026-07-09T13:06"}, {"--model", "opus"}} {
		pages["session "+filter[0]] = append(filter, "7c1e4b52")
	}
	for name, file := range reportFixtures {
		pages[name] = []string{file}
	}
	files, err := filepath.Glob(filepath.Join(sh.Cwd, sh.AgentDir, "sessions", "*", "*.jsonl"))
	must(t, err)
	for _, file := range files {
		_, id, _ := strings.Cut(filepath.Base(file), "_")
		pages[id[:8]] = []string{file}
	}
	for name, args := range pages {
		for _, flags := range [][]string{{"--detail"}, nil} {
			t.Run(name+strings.Join(flags, ""), func(t *testing.T) {
				t.Parallel()
				got := openTab(t, saveReport(t, sh, slices.Concat(args, flags)...)).followLinks()
				if got.Count < 5 || len(got.Faults) > 0 {
					t.Errorf("of %d links:\n%s", got.Count, strings.Join(got.Faults, "\n"))
				}
			})
		}
	}
}

func TestDeadLinksAreFound(t *testing.T) {
	t.Parallel()
	p := openTab(t, saveReport(t, demoShell(t), "fixtures/brief.jsonl"))
	evalIn[bool](p, `document.querySelector('main').append(link({line: 9999}), link({section: 'gone'}), link({request: 9999}), link({tool: 'none'})), true`)
	faults := strings.Join(p.followLinks().Faults, "\n")
	for _, href := range []string{"#line=9999", "#gone", "#request=9999", "#tool=none"} {
		if !strings.Contains(faults, href) {
			t.Errorf("%s is not among:\n%s", href, faults)
		}
	}
}

// firefoxSettings let a page print, lift the limit on changes of address, and keep Firefox off the network.
const firefoxSettings = `user_pref("browser.dom.window.dump.enabled", true);
user_pref("dom.navigation.navigationRateLimit.count", 0);
user_pref("dom.navigation.locationChangeRateLimit.count", 0);
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.preonboarding.enabled", false);
`

// firefoxWatcher prints a page's faults, follows its links and then goes to the next page.
// Its values are the page's name, a statement to run, and the next address or "".
const firefoxWatcher = `
const tell = (text) => dump('\npiscope-test ' + %s + ': ' + text + '\n');
addEventListener('error', (e) => tell(e.message));
addEventListener('unhandledrejection', (e) => tell(e.reason));
addEventListener('securitypolicyviolation', (e) => tell(e.violatedDirective));
addEventListener('load', () => { %s });
addEventListener('load', async () => {
  try {
    for (let i = 0; i < 5; i++) await new Promise(requestAnimationFrame);
    const { count, faults } = await followLinks();
    [...faults, ...(count < 5 ? ['too few links'] : [])].forEach(tell);
  } catch (e) { tell(e); }
  const next = %s;
  if (next) location.href = next;
  else dump('\npiscope-test done\n');
});
`

// watched copies a report with a script ahead of its own, which its policy allows.
func watched(t *testing.T, path, script string) string {
	t.Helper()
	page, err := os.ReadFile(path)
	must(t, err)
	script = strings.ReplaceAll(script, "\r\n", "\n")
	sum := sha256.Sum256([]byte(script))
	html := strings.Replace(string(page), "script-src ", "script-src 'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+"' ", 1)
	return fileURL(tempFile(t, "watched.html", strings.Replace(html, "<script", "<script>"+script+"</script><script", 1)))
}

// TestFirefox also opens a page that is made to fail, whose error must be the only one.
func TestFirefox(t *testing.T) {
	t.Parallel()
	program, sh, profile := st.Program(t, "firefox-esr", "firefox"), demoShell(t), t.TempDir()
	must(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxSettings), 0o600))
	var address string
	for _, page := range []struct {
		name, statement string
		args            []string
	}{
		{"broken", "drawNothing()", []string{"fixtures/brief.jsonl"}},
		{"history", "", nil},
		{"session", "", []string{"fixtures/session.jsonl", "--detail"}},
	} {
		script := followLinks + fmt.Sprintf(firefoxWatcher, st.JSON(page.name), page.statement, st.JSON(address))
		address = watched(t, saveReport(t, sh, page.args...), script)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	firefox := exec.CommandContext(ctx, program, "--headless", "--no-remote", "--offline", "--profile", profile, address)
	firefox.Env = append(os.Environ(), "HOME="+profile)
	out, err := firefox.StdoutPipe()
	must(t, err)
	must(t, firefox.Start())
	var told []string
	for lines := bufio.NewScanner(out); !slices.Contains(told, "done") && lines.Scan(); {
		if text, ours := strings.CutPrefix(lines.Text(), "piscope-test "); ours {
			told = append(told, text)
		}
	}
	cancel()
	_ = firefox.Wait() // it was killed
	if want := []string{"broken: ReferenceError: drawNothing is not defined", "done"}; !slices.Equal(told, want) {
		t.Errorf("Firefox said %q, want %q", told, want)
	}
}
