package scene

import (
	"math"

	"simrec/monitor/internal/series"
)

// Envelope returns the lowest and the highest point of a line in each of so
// many columns. It is ok if the line swings so often that, drawn in full, it
// would paint over the chart's other lines, as residuals do over inner iterations.
func (c *Chart) Envelope(line series.Line, columns int) (low, high series.Line, ok bool) {
	swings := 0
	for i := 2; i < len(line.Y); i++ {
		if line.Y[i-2] < line.Y[i-1] && line.Y[i-1] > line.Y[i] {
			swings++
		}
	}
	if len(c.Lines) == 1 || swings < columns {
		return low, high, false
	}
	previous := -1
	for i, x := range line.X {
		y, last := line.Y[i], len(low.X)-1
		across, _ := c.Place(x, 1)
		switch column := min(max(int(across*float64(columns)), 0), columns-1); {
		case column != previous:
			low.X, low.Y = append(low.X, x), append(low.Y, y)
			high.X, high.Y = append(high.X, x), append(high.Y, y)
			previous = column
		case math.IsNaN(low.Y[last]):
			low.X[last], low.Y[last], high.X[last], high.Y[last] = x, y, x, y
		case y < low.Y[last]:
			low.X[last], low.Y[last] = x, y
		case y > high.Y[last]:
			high.X[last], high.Y[last] = x, y
		}
	}
	return low, high, true
}
