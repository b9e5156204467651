package render

import "testing"

func TestACutPathKeepsItsName(t *testing.T) {
	for text, want := range map[string]string{
		"read src/shop/basket/lines/cart.ts":    "read src/shop/…/cart.ts",
		"read src/shop/basket/cart.ts limit=20": "read src/shop/…/cart.ts…",
		`C:\work\shop\basket\lines\cart.ts`:     `C:\work\shop\…\cart.ts`,
		"openrouter/anthropic/claude-4.5":       "openrouter/anthropic/cl…",
		"a/the-name-itself-is-far-too-long.ts":  "a/the-name-itself-is-fa…",
	} {
		if got := CutTo(text, 24); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
