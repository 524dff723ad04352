// Package watch shows a run in a terminal, full screen, as it is recorded.
package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/term"

	"simrec/monitor/internal/scene"
	"simrec/monitor/internal/series"
	"simrec/schema"
)

const (
	refreshEvery = 200 * time.Millisecond
	analyseEvery = time.Second
)

// Run shows the run at path until the user quits, and waits for it if it does
// not exist yet. The patterns choose channels, as [schema.Stream.Selects] does;
// without any, it shows the residuals and the forces.
func Run(path string, patterns []string) error {
	if !term.IsTerminal(os.Stdout.Fd()) {
		return errors.New("watch needs a terminal (with ssh, add -t): for a pipe or a file, use `simrec tail -f`")
	}
	m := &model{source: &source{path: path}, patterns: patterns, flipped: map[string]bool{}}
	if err := m.source.check(patterns); err != nil {
		return err
	}
	defer m.source.close()
	_, err := tea.NewProgram(m).Run()
	if errors.Is(err, tea.ErrInterrupted) {
		return nil
	}
	return err
}

// source reads the run, away from the goroutine that answers keys.
type source struct {
	path    string
	reading sync.Mutex
	run     *scene.Run
}

func (s *source) compose(request scene.Request) (_ *scene.Scene, err error) {
	s.reading.Lock()
	defer s.reading.Unlock()
	if s.run == nil {
		if s.run, err = scene.Open(s.path); err != nil {
			return nil, err
		}
	}
	return s.run.Compose(request)
}

// check reports, before the screen is taken over, what waiting cannot mend.
func (s *source) check(patterns []string) error {
	first, err := s.compose(scene.Request{Quick: true})
	if err == nil && !first.Info.Alive {
		if err = first.CheckPatterns(patterns); err != nil {
			err = fmt.Errorf("%s: %w", s.path, err)
		}
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	s.close()
	return err
}

// close does not keep the user waiting for a long read, but follows it.
func (s *source) close() {
	go func() {
		s.reading.Lock()
		defer s.reading.Unlock()
		if s.run != nil {
			s.run.Close()
		}
	}()
}

type page int

const (
	chartsPage page = iota
	channelsPage
	eventsPage
	helpPage
)

// model is the state of the view.
type model struct {
	source        *source
	width, height int
	page          page

	patterns  []string
	picked    map[string]bool // nil until the user picks
	flipped   map[string]bool // panels on the other scale, by their first channel
	window    scene.Window
	fullRange bool
	selected  int // among the scene's panels
	alone     bool
	picker    picker
	scrolled  int // events below the screen

	scene    *scene.Scene
	problem  error // of the latest reading
	rate     rate
	reading  bool
	changed  bool // since the reading in progress was asked for
	analysed time.Time
}

type tickMsg struct{}

type sceneMsg struct {
	scene *scene.Scene
	err   error
}

func tick() tea.Cmd { return tea.Tick(refreshEvery, func(time.Time) tea.Msg { return tickMsg{} }) }

func (m *model) Init() tea.Cmd { return tick() }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height, m.changed = msg.Width, msg.Height, true
	case tea.KeyPressMsg:
		if command := m.press(msg); command != nil {
			return m, command
		}
		m.changed = true
	case tickMsg:
		return m, tea.Batch(tick(), m.read())
	case sceneMsg:
		m.take(msg)
	}
	if m.changed {
		return m, m.read()
	}
	return m, nil
}

// read starts a reading unless one is under way. The answer to a key leaves
// the statistics, which may take seconds on a long run, to the next tick.
func (m *model) read() tea.Cmd {
	if m.reading {
		return nil
	}
	request := m.request()
	request.Quick = m.changed || m.scene == nil || time.Since(m.analysed) < analyseEvery
	if m.changed {
		m.analysed = time.Time{}
	} else if !request.Quick {
		m.analysed = time.Now()
	}
	m.reading, m.changed = true, false
	return func() tea.Msg {
		s, err := m.source.compose(request)
		return sceneMsg{s, err}
	}
}

func (m *model) request() scene.Request {
	rows, columns := m.room()
	flipped := maps.Clone(m.flipped)
	request := scene.Request{
		Patterns: m.patterns, Picked: maps.Clone(m.picked), Window: m.window, FullRange: m.fullRange,
		Defaults: min(max(rows*columns, 3), 4), Count: rows * columns, Pixels: m.width * dotsAcross,
		Log: func(p series.Panel) bool { return (p.Scale == schema.ScaleLog) != flipped[p.Channels[0].Name] },
	}
	if m.alone {
		request.Count = 1
	}
	request.First = m.selected / request.Count * request.Count
	return request
}

func (m *model) take(msg sceneMsg) {
	m.reading, m.problem = false, msg.err
	if msg.err != nil {
		return
	}
	if m.scene != nil && m.scene.Info.UUID != msg.scene.Info.UUID {
		m.window, m.rate, m.changed = scene.Window{}, rate{}, true
	}
	m.scene = msg.scene
	m.selected = max(min(m.selected, len(m.scene.Panels)-1), 0)
	m.rate.add(time.Now(), m.scene.Rows())
}

// chart returns the selected chart, or nil while it is not on the screen.
func (m *model) chart() *scene.Chart {
	if m.scene == nil || m.selected < m.scene.First || m.selected >= m.scene.First+len(m.scene.Charts) {
		return nil
	}
	return &m.scene.Charts[m.selected-m.scene.First]
}
