package series

import (
	"cmp"
	"slices"

	"simrec/schema"
)

const (
	// panelChannels is as many lines as colours tell apart.
	panelChannels = 8
	// maxCandidates bounds the channels that choosing the default panels reads.
	maxCandidates = 48
	// roundOff is the size, against the largest force, of what symmetry leaves of a force.
	roundOff = 1e-10
)

// Panel is one chart: channels that share both axes.
type Panel struct {
	Title    string
	Unit     string
	Scale    schema.Scale
	Channels []Channel
}

// Group gives the residuals of a stream or folder a common panel, and every
// other channel its own.
func Group(channels []Channel) []Panel {
	type kind struct {
		group, axis string
		scale       schema.Scale
	}
	var panels []Panel
	open := map[kind]int{}
	for _, c := range channels {
		if c.Role == Residual {
			k := kind{c.group(), c.Axis, c.Scale}
			if i, ok := open[k]; ok && len(panels[i].Channels) < panelChannels {
				p := &panels[i]
				p.Title, p.Channels = "residuals", append(p.Channels, c)
				if inResidualGroup(k.group) {
					p.Title = k.group
				}
				if p.Unit != c.Unit {
					p.Unit = ""
				}
				continue
			}
			open[k] = len(panels)
		}
		panels = append(panels, Panel{Title: c.Name, Unit: c.Unit, Scale: c.Scale, Channels: []Channel{c}})
	}
	return panels
}

var (
	isPeakResidual = lazily(`^(max|bgs|rel_?rms|avg)\[`)
	isInBodyAxes   = lazily(`^cf[xyz]$`) // drag and lift again, turned by the angle of attack
	isDrag         = lazily(`^(c_?d|drag|f_?x|total_x)$`)
	isLift         = lazily(`^(c_?l|lift|f_?y|total_y)$`)
	isTotal        = lazily(`^(c_?m|c?m_?[xyz]|cmpitch|f_?z|total_z|thrust|torque)$`)
)

// rank puts what engineers look at first before its parts and variants.
func rank(c Channel) int {
	for i, fits := range []func(string) bool{isDrag, isLift, isTotal} {
		if fits(c.Label) {
			return i
		}
	}
	return 3
}

// DefaultPanels chooses at most limit panels: the residuals, then the forces
// that tell something or, without any, the other channels that do.
func (c *Cache) DefaultPanels(limit int) ([]Panel, error) {
	all := Channels(c.source.Streams())
	byRole := map[Role][]Channel{}
	for _, channel := range all {
		byRole[channel.Role] = append(byRole[channel.Role], channel)
	}
	residuals := byRole[Residual]
	if usual := slices.DeleteFunc(slices.Clone(residuals), func(c Channel) bool { return isPeakResidual(c.Label) }); len(usual) > 0 {
		residuals = usual
	}
	panels := Group(residuals)
	panels = panels[:min(len(panels), max(limit/2, 1), limit)]

	ranks := map[string]int{}
	for _, force := range byRole[Force] {
		ranks[force.Label] = rank(force)
	}
	if slices.ContainsFunc(byRole[Force], func(c Channel) bool { return isDrag(c.Label) }) {
		byRole[Force] = slices.DeleteFunc(byRole[Force], func(c Channel) bool { return isInBodyAxes(c.Label) })
	}
	slices.SortStableFunc(byRole[Force], func(a, b Channel) int { return cmp.Compare(ranks[a.Label], ranks[b.Label]) })
	for _, role := range []Role{Force, Other} {
		chosen, err := c.telling(byRole[role], limit-len(panels))
		if err != nil {
			return nil, err
		}
		if panels = append(panels, Group(chosen)...); len(chosen) > 0 {
			break
		}
	}
	if len(panels) == 0 {
		// Nothing has varied yet.
		rest := slices.Concat(byRole[Force], byRole[Other], byRole[Bookkeeping])
		panels = Group(rest[:min(len(rest), limit)])
	}
	return panels, nil
}

// telling returns the first channels, limit at most, that vary, are no copy of
// an earlier one and are more than round-off.
func (c *Cache) telling(candidates []Channel, limit int) ([]Channel, error) {
	var chosen []Channel
	var seen []Range
	largest := 0.0
	for _, channel := range candidates[:min(len(candidates), maxCandidates)] {
		if len(chosen) >= limit {
			break
		}
		s, err := c.current(channel)
		if err != nil {
			return nil, err
		}
		values := Range{s.whole.low.y, s.whole.high.y}
		size := max(-values.Min, values.Max)
		if values.Min >= values.Max || slices.Contains(seen, values) || channel.Role == Force && size < roundOff*largest {
			continue
		}
		chosen, seen = append(chosen, channel), append(seen, values)
		if largest == 0 {
			largest = size
		}
	}
	return chosen, nil
}
