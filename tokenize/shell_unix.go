//go:build unix

package tokenize

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// shellCommand gives the shell its own process group, which its children share.
func shellCommand(ctx context.Context, command string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// killTree ends the shell and its children.
func killTree(p *os.Process) error {
	err := syscall.Kill(-p.Pid, syscall.SIGKILL)
	if errors.Is(err, syscall.ESRCH) {
		return os.ErrProcessDone
	}
	return err
}

// killOrphans ends any children that outlived the shell.
func killOrphans(p *os.Process) { _ = killTree(p) }
