package wire

import (
	"crypto/ecdh"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	zmq "github.com/pebbe/zmq4"

	"simrec/schema"
)

// Key is a Curve25519 key, secret or public.
type Key [32]byte

const (
	secretLabel = "secret="
	publicLabel = "public="
)

// NewSecret makes a secret key.
func NewSecret() *Key {
	var secret Key
	_, _ = rand.Read(secret[:]) // never fails
	return &secret
}

// Public returns a secret key's public one.
func (k *Key) Public() *Key {
	private, err := ecdh.X25519().NewPrivateKey(k[:])
	if err != nil {
		panic(err) // any 32 bytes will do
	}
	return (*Key)(private.PublicKey().Bytes())
}

func (k *Key) z85() string { return zmq.Z85encode(string(k[:])) }

// SecretText returns a secret key as its file has it.
func (k *Key) SecretText() string { return secretLabel + hex.EncodeToString(k[:]) }

// PublicText returns the public half of a secret key as its file has it.
func (k *Key) PublicText() string { return publicLabel + hex.EncodeToString(k.Public()[:]) }

// WriteKeys makes name.key and name.pub, for their owner's eyes only, and overwrites neither.
func WriteKeys(name string) error {
	secret := NewSecret()
	if err := writeKey(name+".key", secret.SecretText()); err != nil {
		return err
	}
	if err := writeKey(name+".pub", secret.PublicText()); err != nil {
		return errors.Join(err, os.Remove(name+".key"))
	}
	return nil
}

func writeKey(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text + "\n")
	return errors.Join(err, file.Close())
}

// ReadSecret reads a secret key from a file, or from source itself if that is the file's text.
func ReadSecret(source string) (*Key, error) {
	if info, err := os.Stat(source); err == nil && info.Mode().Perm()&0o077 != 0 {
		return nil, schema.ErrConfig.Errorf("others can read the secret key %s: chmod 600 it", source)
	}
	keys, err := readKeys(source, secretLabel)
	if err != nil {
		return nil, err
	}
	return &keys[0], nil
}

// ReadPublic reads one or more public keys from a file, the .pub files in a folder, or source itself.
func ReadPublic(source string) ([]Key, error) {
	entries, err := os.ReadDir(source)
	if err != nil {
		return readKeys(source, publicLabel)
	}
	var all []Key
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".pub" {
			keys, err := readKeys(filepath.Join(source, entry.Name()), publicLabel)
			if err != nil {
				return nil, err
			}
			all = append(all, keys...)
		}
	}
	if len(all) == 0 {
		return nil, schema.ErrConfig.Errorf("%s has no .pub file: make one with simrec keygen", source)
	}
	return all, nil
}

func readKeys(source, label string) ([]Key, error) {
	const largest = 1 << 20
	name, text := "the key's text", []byte(source)
	if !strings.HasPrefix(source, secretLabel) && !strings.HasPrefix(source, publicLabel) {
		file, err := os.Open(source)
		if err == nil {
			text, err = io.ReadAll(io.LimitReader(file, largest))
			_ = file.Close()
		}
		if err != nil {
			return nil, schema.ErrConfig.Errorf("read a key: %w", err)
		}
		name = source
	}
	var keys []Key
	for i, line := range strings.Split(strings.TrimPrefix(string(text), "\ufeff"), "\n") {
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		digits, labelled := strings.CutPrefix(line, label)
		key, err := hex.DecodeString(digits)
		if !labelled || err != nil || len(key) != len(Key{}) {
			return nil, schema.ErrConfig.Errorf("%s, line %d: expected %s and 64 hexadecimal digits, as simrec keygen writes", name, i+1, label)
		}
		keys = append(keys, Key(key))
	}
	if len(keys) == 0 {
		return nil, schema.ErrConfig.Errorf("%s has no key: make one with simrec keygen", name)
	}
	return keys, nil
}
