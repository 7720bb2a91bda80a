package reported

import (
	"time"

	"plumbline/internal/feed/format"
)

// Level is what a vendor's words come to.
type Level = format.Level

// The levels.
const (
	LevelOperational = format.Operational
	LevelMaintenance = format.Maintenance
	LevelUnknown     = format.Unknown
	LevelDegraded    = format.Degraded
	LevelOutage      = format.Outage
)

// FeedState says how our reading of a feed is going.
type FeedState string

// In every state but FeedOK, the level is unknown.
const (
	FeedOK         FeedState = "ok"
	FeedUnreviewed FeedState = "unreviewed"
	FeedUnread     FeedState = "unread"
	FeedUnreadable FeedState = "unreadable"
	FeedMoved      FeedState = "moved"
	FeedStale      FeedState = "stale"
	FeedStopped    FeedState = "stopped"
)

// Basis says where a level comes from.
type Basis string

// The bases.
const (
	BasisNone       Basis = ""           // nothing was read, or the feed is only a list of posts
	BasisOverall    Basis = "overall"    // the vendor's overall status
	BasisComponents Basis = "components" // the worst of the chosen components, or of all where there is no overall status
	BasisIncidents  Basis = "incidents"  // derived from the open incidents
)

// RecentDays is how many days, today included, a Service describes.
const RecentDays = 90

// Service is everything one vendor has told us. All times are UTC, and all text
// is the vendor's. When Feed is not ok, the rest is the last reading, as of AsOf.
type Service struct {
	Feed    FeedState
	Cause   Cause    // why the feed is unreadable or stopped, or CauseComponent
	Status  int      // the HTTP status behind that, or zero
	Missing []string // chosen components that the feed does not list

	AsOf    time.Time // of the last fetch that was read; zero if none was
	Expires time.Time // when Level is no longer known unless new rows come

	Level  Level
	Since  time.Time // when Level began; zero if it is unknown
	Basis  Basis
	Words  string // the quotation behind the level; empty if there is nothing to quote
	Format string

	Components   []Component // in the vendor's order
	Incidents    []Event     // open ones and those of the last 90 days: open first, then newest first
	Maintenances []Event     // likewise, with planned ones
	Posts        []Post      // newest first

	Timeline []Stretch // the last 90 days up to now, oldest first; between two, the level was unknown
	AllClear Runs      // fetches that said operational, with no open incident and no running maintenance
}

// Component is a part of the service, or a group of parts.
type Component struct {
	ID, Name string
	Group    string // its group's name, or empty
	IsGroup  bool
	Chosen   bool
	Level    Level
	Words    string
}

// Event is an incident or a maintenance, as last listed. One that the vendor
// stopped listing without closing it is neither Open, Planned nor Resolved.
type Event struct {
	ID, Title string
	URL       string // as given: it may be empty, or unsafe to link to
	Words     string // how far it has got, such as "monitoring"
	Impact    string // such as "critical"; may be empty
	Level     Level  // of Impact
	Affects   []string

	Open, Planned, Resolved bool
	Started, Ended          time.Time // as the vendor claims or plans; zero if not given

	FirstSeen    time.Time
	SeenResolved time.Time // when we first saw it resolved
	Unlisted     time.Time // since when it is no longer listed; zero while it is
	Updates      []Update  // newest first
	Edits        []Edit    // oldest first
}

// Duration is the length that the vendor claims. It is not known unless the end
// comes after the start.
func (e Event) Duration() (d time.Duration, known bool) {
	if e.Started.IsZero() || !e.Ended.After(e.Started) {
		return 0, false
	}
	return e.Ended.Sub(e.Started), true
}

// Update is one message about an event.
type Update struct {
	ID, Words, Body string
	Time            time.Time // as the vendor claims; zero if not given
	FirstSeen       time.Time
	Unlisted        time.Time // since when its event is listed without it
	Edits           []Edit
}

// Edit is a change to something that the vendor had already published.
type Edit struct {
	Seen     time.Time
	Field    string // title, impact, start, end, time or text
	From, To string // times are RFC 3339
}

// Post is an entry of a feed that has no notion of state.
type Post struct {
	ID, Title, URL, Body string
	Time, FirstSeen      time.Time
}

// Stretch is a time, from From up to To, in which the feed was fresh and had one
// level, which is never unknown. It starts with the fetch that first said so.
type Stretch struct {
	From, To time.Time
	Level    Level
	Words    string
	AllClear bool // operational, with no open incident and no running maintenance
}
