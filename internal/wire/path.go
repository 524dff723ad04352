package wire

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"unicode/utf8"
)

// Path is a file's name, which need not be UTF-8 as JSON's text must. Each byte
// that is not travels as a NUL, which no path has, and two hexadecimal digits.
type Path string

var escapedByte = regexp.MustCompile(`\x00[89a-f][0-9a-f]`)

// MarshalText implements [encoding.TextMarshaler].
func (p Path) MarshalText() (text []byte, _ error) {
	for len(p) > 0 {
		r, size := utf8.DecodeRuneInString(string(p))
		if r == utf8.RuneError && size == 1 {
			text = fmt.Appendf(text, "\x00%x", p[0])
		} else {
			text = append(text, p[:size]...)
		}
		p = p[size:]
	}
	return text, nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *Path) UnmarshalText(text []byte) error {
	*p = Path(escapedByte.ReplaceAllFunc(text, func(escape []byte) []byte {
		b, _ := hex.AppendDecode(nil, escape[1:]) // the pattern has checked the digits
		return b
	}))
	return nil
}
