package report

import "testing"

func TestABriefFolderKeepsWhatTellsItApartAndItsName(t *testing.T) {
	for label, want := range map[string]string{"shop": "shop", "clients/shop": "clie…/shop", "first/workspaces/shop": "first/…/shop"} {
		if got := cutParents(label); got != want {
			t.Errorf("%s is %s, want %s", label, got, want)
		}
	}
}
