package plot

import (
	"bytes"
	"io"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

var formats = map[string]func(width, height vg.Length) vg.CanvasWriterTo{
	".png": func(w, h vg.Length) vg.CanvasWriterTo {
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(w, h), vgimg.UseDPI(dpi))}
	},
	".svg": func(w, h vg.Length) vg.CanvasWriterTo { return svgCanvas{vgsvg.New(w, h)} },
	".pdf": func(w, h vg.Length) vg.CanvasWriterTo { return pdfCanvas{vgpdf.New(w, h)} },
}

// svgCanvas names fonts of the same widths, for viewers that lack ours.
type svgCanvas struct{ *vgsvg.Canvas }

func (c svgCanvas) WriteTo(w io.Writer) (int64, error) {
	var svg bytes.Buffer
	if _, err := c.Canvas.WriteTo(&svg); err != nil {
		return 0, err
	}
	const family = `"font-family:Liberation Sans`
	n, err := w.Write(bytes.ReplaceAll(svg.Bytes(), []byte(family), []byte(family+",Arial,Helvetica,sans-serif")))
	return int64(n), err
}

// pdfCanvas draws text as outlines: vgpdf garbles all but ASCII, such as ± and α.
type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	em := fixed.Int26_6(face.Face.UnitsPerEm())
	unit := face.Font.Size / vg.Length(em)
	var path vg.Path
	for i, r := range text {
		glyph, _ := face.Face.GlyphIndex(nil, r)
		segments, _ := face.Face.LoadGlyph(nil, glyph, em, nil) // the fonts are built in, and sound
		left := at.X + face.Width(text[:i])
		var pen vg.Point
		for _, s := range segments {
			var p [3]vg.Point
			for j, arg := range s.Args {
				p[j] = vg.Point{X: left + vg.Length(arg.X)*unit, Y: at.Y - vg.Length(arg.Y)*unit}
			}
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(p[0])
			case sfnt.SegmentOpLineTo:
				path.Line(p[0])
			case sfnt.SegmentOpQuadTo:
				control := p[0].Scale(2.0 / 3)
				path.CubeTo(pen.Scale(1.0/3).Add(control), p[1].Scale(1.0/3).Add(control), p[1])
			case sfnt.SegmentOpCubeTo:
				path.CubeTo(p[0], p[1], p[2])
			}
			pen = path[len(path)-1].Pos
		}
	}
	if len(path) > 0 {
		c.Fill(path)
	}
}
