package redact

import (
	"strings"
	"testing"
)

func TestWhatACommandIsFed(t *testing.T) {
	for _, form := range corpus(t, "fed.txt") {
		for _, value := range []string{"walnut", "839201", "Blue.sky", "Madeup2026!"} {
			for name, carry := range carriers {
				if value == "839201" && strings.Contains(form, "⏎") {
					continue
				}
				in, want := carry(strings.ReplaceAll(form, "§", value)), carry(strings.ReplaceAll(form, "§", Mask))
				if got := New().String(in); got != want {
					t.Errorf("%q under %s: %q", form, name, got)
					break
				}
			}
		}
		text := strings.ReplaceAll(form, "§", "walnut")
		for i := range len(text) {
			checkInvariants(t, text[:i])
		}
	}
}

func TestWhatIsWrittenToAFileOfCredentials(t *testing.T) {
	for _, form := range []string{"echo § > .vault_pass", `echo "HOOK=§" >> .env`, "echo HOOK=§ | sudo tee -a .env",
		`printf 'HOOK=%s\n' § >> .env`, "sed -i 's/^HOOK=.*/HOOK=§/' .env", "cat > .env <<EOF\nHOOK=§\nEOF\nHOOK=Other2026"} {
		if got, want := New().String(strings.ReplaceAll(form, "§", "Madeup2026")), strings.ReplaceAll(form, "§", Mask); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhatOnlyLooksLikeAPassword(t *testing.T) {
	for _, form := range []string{"anytool -u ann -p §", "qpdf --encrypt § § 256 -- a.pdf b.pdf", "echo -n '§' | base64", "printf ann:§ | base64 -w0"} {
		if got, want := New().String(strings.ReplaceAll(form, "§", "Madeup2026")), strings.ReplaceAll(form, "§", Mask); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestALearnedSecretCutToTwoCharacters(t *testing.T) {
	if got := New("Madeup2026").String("use Ma… or AlMa…"); got != "use "+Mask+"… or AlMa…" {
		t.Errorf("got %q", got)
	}
}
