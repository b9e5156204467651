package record

import "testing"

func TestFoldersAreOneWhereTheirSystemSaysSo(t *testing.T) {
	for _, c := range []struct {
		recorded, other string
		same            bool
	}{
		{"/Users/dev/cafe\u0301", "/users/dev/CAFÉ", true},
		{"/Users/dev/café", "/Users/dev/cafe", false},
		{"/home/dev/cafe\u0301", "/home/dev/café", false},
		{"/home/dev/Shop", "/home/dev/shop", false},
		{"/mnt/c/Shop", "/mnt/c/shop", true},
		{"/mnt/data/Shop", "/mnt/data/shop", false},
		{`C:\Café`, "c:/CAFÉ", true},
		{`C:\café`, "c:/cafe\u0301", false},
	} {
		if same := PathKey(c.recorded) == PathKeyOn(c.recorded, c.other); same != c.same {
			t.Errorf("%+q and %+q are the same: %v", c.recorded, c.other, same)
		}
	}
}
