package crash

import "testing"

func TestGuardTidiesAndPanicsOn(t *testing.T) {
	tidied := 0
	outcome := func(work func()) (cause any) {
		defer func() { cause = recover() }()
		defer Guard()
		work()
		return nil
	}
	forget := Before(func() { tidied++ })
	if cause := outcome(func() {}); cause != nil || tidied != 0 {
		t.Errorf("with no panic: %v, tidied %d times", cause, tidied)
	}
	if cause := outcome(func() { panic("bug") }); cause != "bug" || tidied != 1 {
		t.Errorf("with a panic: %v, tidied %d times", cause, tidied)
	}
	forget()
	if cause := outcome(func() { panic("bug") }); cause != "bug" || tidied != 1 {
		t.Errorf("once forgotten: %v, tidied %d times", cause, tidied)
	}
}
