package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// terminal is the socket of a tmux server of our own.
type terminal string

func (t terminal) tmux(args ...string) (string, error) {
	// From the socket's folder, since its whole path may be too long for a socket.
	command := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", filepath.Base(string(t))}, args...)...)
	command.Dir = filepath.Dir(string(t))
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("tmux %s: %w: %s", args[0], err, output)
	}
	return string(output), nil
}

// await returns the first screen that meets a condition.
func (t terminal) await(what string, met func(screen string) bool) (string, error) {
	for started := time.Now(); ; time.Sleep(2 * time.Millisecond) {
		screen, err := t.tmux("capture-pane", "-p")
		if err != nil || met(screen) {
			return screen, err
		}
		if time.Since(started) > time.Minute {
			return "", fmt.Errorf("the screen does not show %s:\n%s", what, screen)
		}
	}
}

func shows(text string) func(string) bool {
	return func(screen string) bool { return strings.Contains(screen, text) }
}

// ticks returns the labels under the axis.
func ticks(screen string) string {
	_, below, _ := strings.Cut(screen, "time [s]")
	_, below, _ = strings.Cut(below, "\n")
	labels, _, _ := strings.Cut(below, "\n")
	return labels
}

// process is a process's id.
type process string

func (p process) cpu() (time.Duration, error) {
	const clockTick = 10 * time.Millisecond
	stat, err := os.ReadFile("/proc/" + string(p) + "/stat")
	if err != nil {
		return 0, err
	}
	var user, system int64
	_, rest, _ := strings.Cut(string(stat), ") ")
	_, err = fmt.Sscan(strings.Join(strings.Fields(rest)[11:], " "), &user, &system)
	return time.Duration(user+system) * clockTick, err
}

func (p process) peakMemory() (kib int, err error) {
	status, err := os.ReadFile("/proc/" + string(p) + "/status")
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(rest, &kib)
	return kib, err
}
