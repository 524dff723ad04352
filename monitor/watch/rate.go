package watch

import "time"

// rateWindow is the least time that a rate is averaged over, once there is that much.
const rateWindow = 5 * time.Second

// rate estimates rows a second from the moments at which the count grew, so
// that a solver with a row a minute has a steady figure too.
type rate struct {
	rows    int64
	seen    bool
	growths []growth
}

type growth struct {
	at   time.Time
	rows int64
}

func (r *rate) add(now time.Time, rows int64) {
	if rows < r.rows {
		r.growths = nil
	} else if r.seen && rows > r.rows {
		r.growths = append(r.growths, growth{now, rows})
	}
	r.rows, r.seen = rows, true
	for len(r.growths) > 2 && now.Sub(r.growths[1].at) >= rateWindow {
		r.growths = r.growths[1:]
	}
}

// perSecond is not ok until two growths have been seen. It sinks once a row is overdue.
func (r *rate) perSecond(now time.Time) (float64, bool) {
	if len(r.growths) < 2 {
		return 0, false
	}
	first, last := r.growths[0], r.growths[len(r.growths)-1]
	return float64(last.rows-first.rows) / max(last.at.Sub(first.at), now.Sub(last.at)).Seconds(), true
}
