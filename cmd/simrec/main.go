// Command simrec records, reads and shows simulation histories.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

// root gets its subcommands from the files beside this one.
var root = &cobra.Command{
	Use:           "simrec",
	Short:         "A flight recorder for simulations",
	SilenceUsage:  true,
	SilenceErrors: true,
}

// exitStatus ends the program with that status and no message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	err := root.Execute()
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "simrec:", err)
		os.Exit(1)
	}
}
