package safetext

import (
	"encoding/json"
	"testing"
)

func TestTerminal(t *testing.T) {
	for text, want := range map[string]string{
		"":                     "",
		`rms[ρ] "a" \ µm² 力`:   `rms[ρ] "a" \ µm² 力`,
		"\x1b[31mred\x1b]0;\a": `\x1b[31mred\x1b]0;\a`,
		"a\r\nb\tc\x7f":        `a\r\nb\tc\x7f`,
		"\u009b2J":             `\u009b2J`,
		"a\u202eb\u2028":       `a\u202eb\u2028`,
		"caf\xe9 \ufffd":       "caf\\xe9 \ufffd",
	} {
		if got := Terminal(text); got != want {
			t.Errorf("Terminal(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestCell(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "Fx": "Fx", "a=b": "a=b", "=1+1": "'=1+1", " +x": "' +x", "-Cp": "'-Cp", "@A1": "'@A1",
		"＝1": "'＝1", "\t=1": `\t=1`,
	} {
		if got := Cell(text); got != want {
			t.Errorf("Cell(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestJSONKeepsItsMeaning(t *testing.T) {
	const text = "ρ\x1b\x7f\u009b\u202e"
	encoded, _ := json.Marshal(text)
	safe := JSON(encoded)
	if want := `"ρ\u001b\u007f\u009b\u202e"`; string(safe) != want {
		t.Errorf("got %s, want %s", safe, want)
	}
	var back string
	if err := json.Unmarshal(safe, &back); err != nil || back != text {
		t.Errorf("read back %q, %v", back, err)
	}
}
