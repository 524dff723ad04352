package wire

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"simrec/schema"
)

func TestAListOfKeysAsAnEditorSavesIt(t *testing.T) {
	first, second := NewSecret(), NewSecret()
	path := filepath.Join(t.TempDir(), "allowed")
	text := "\ufeff# the team\r\n" + first.PublicText() + "  # wing\r\n\r\n\t" + second.PublicText()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	keys, err := ReadPublic(path)
	if err != nil || !slices.Equal(keys, []Key{*first.Public(), *second.Public()}) {
		t.Errorf("got %x, %v", keys, err)
	}
}

func TestAnErrorNeverShowsASecret(t *testing.T) {
	text := NewSecret().SecretText()
	digits := text[len(secretLabel):]
	_, cutShort := ReadSecret(text[:len(text)-1])
	_, notPublic := ReadPublic(text)
	for _, err := range []error{cutShort, notPublic} {
		if !errors.Is(err, schema.ErrConfig) || strings.Contains(err.Error(), digits[:16]) {
			t.Errorf("got %v", err)
		}
	}
}

func TestChooseTakesASocketOnlyIfItIsOnThisHost(t *testing.T) {
	const far = "tcp://127.0.0.1:1"
	near := "ipc://" + t.TempDir()
	for list, want := range map[string]string{"": "", near + ", " + far: near, near + "/absent," + far: far, near + "/absent": near + "/absent"} {
		if got := Choose(list); got != want {
			t.Errorf("Choose(%q) = %q, want %q", list, got, want)
		}
	}
}
