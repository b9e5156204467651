package analyze

import "testing"

func TestACutSubjectKeepsItsFileName(t *testing.T) {
	for subject, want := range map[string]string{
		"src/shop/basket/lines/cart.ts": "src/shop/…es/cart.ts",
		"/My Files/shop/basket/cart.ts": "/My Files…et/cart.ts",
		"grep -r total src/shop/basket": "grep -r total src/s…",
	} {
		if got := CutSubject(nil, subject, 20); got != want {
			t.Errorf("%s: got %s, want %s", subject, got, want)
		}
	}
}
