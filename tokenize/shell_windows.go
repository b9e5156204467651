package tokenize

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// shellCommand writes the command line itself: cmd does not read Go's quoting.
func shellCommand(ctx context.Context, command string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /D /S /C "` + command + `"`}
	return cmd
}

// killTree ends the shell and its children.
func killTree(p *os.Process) error {
	if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run() != nil {
		return p.Kill()
	}
	return nil
}

// killOrphans does nothing: once the shell is gone, its id may name another
// process. Its children's pipes are closed all the same.
func killOrphans(*os.Process) {}
