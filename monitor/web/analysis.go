package web

import (
	"simrec/monitor"
	"simrec/monitor/stats"
)

// analysis is what the statistics know of a run since its last reset.
type analysis struct {
	reader  *monitor.Reader
	tracker *stats.Tracker
}

// status answers /api/status: the verdict on a run.
func (c *catalog) status(q *query) (any, error) {
	runs, err := c.named(q, 1)
	if err != nil {
		return nil, err
	}
	var status stats.Status
	err = runs[0].analysis.use(func(a analysis) (err error) {
		status, err = a.tracker.Status()
		return err
	})
	return map[string]any{"run": runs[0].name, "verdict": status.Verdict, "reason": status.Reason}, err
}

type channelStats struct {
	Run          string `json:"run"`
	Channel      string `json:"channel"`
	Text         string `json:"text"`
	TransientEnd number `json:"transient_end"`
	Mean         number `json:"mean"`
	U95          number `json:"u95"`
	Frequency    number `json:"frequency"`
	Amplitude    number `json:"amplitude"`
}

// stats answers /api/stats: transient and mean of each channel in each run.
func (c *catalog) stats(q *query) (any, error) {
	names := q.list("channel", 1, maxNamedChannels)
	runs, err := c.named(q, maxOverlaidRuns)
	if err != nil {
		return nil, err
	}
	all := []channelStats{}
	for _, r := range runs {
		before := len(all)
		err := r.analysis.use(func(a analysis) error {
			all = all[:before]
			for _, channel := range findChannels(a.reader.Streams(), names) {
				s, err := a.tracker.Summary(channel.Stream, channel.Index)
				if err != nil {
					return err
				}
				all = append(all, channelStats{
					r.name, channel.Name, s.String(),
					number(s.From), number(s.Mean), number(s.U95), number(s.Frequency), number(s.Amplitude),
				})
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return map[string]any{"stats": all}, nil
}
