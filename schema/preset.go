package schema

import (
	"embed"
	"slices"
	"strings"
)

//go:embed presets starters
var embedded embed.FS

// Presets returns the names of the built-in layouts.
func Presets() []string {
	entries, _ := embedded.ReadDir("presets") // cannot fail: the folder is compiled in
	var names []string
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".toml"))
	}
	return names
}

// Starter returns a commented configuration file that extends a preset, or
// none for "". With whole, it has the preset's own rules instead.
func Starter(preset string, whole bool) (string, error) {
	layout := "starters/" + preset + ".toml"
	switch {
	case preset == "":
		layout = "starters/plain.toml"
	case !slices.Contains(Presets(), preset):
		return "", ErrConfig.Errorf("unknown preset %q: %s", preset, suggest(preset, Presets()))
	case whole:
		layout = "presets/" + preset + ".toml"
	}
	rules, err := embedded.ReadFile(layout)
	if err != nil {
		return "", err
	}
	settings, err := embedded.ReadFile("starters/settings.toml")
	return string(rules) + "\n" + string(settings), err
}
