package measured

import "time"

// State is what we say about a check, or a service, at one moment.
type State string

// The states, from best to worst.
const (
	StateUp          State = "up"
	StateSlow        State = "slow"
	StateUnknown     State = "unknown"
	StateStopped     State = "stopped"
	StateRefused     State = "refused"
	StateMaintenance State = "maintenance"
	StateRegional    State = "regional"
	StateFailing     State = "failing"
	StateDown        State = "down"
)

// RecentDays is how many days, today included, a Check describes in detail.
const RecentDays = 90

// Service is everything we can say about one service's checks. All times are UTC.
type Service struct {
	State   State     // of its worst check
	AsOf    time.Time // of the check that expires first; zero if nothing was ever measured
	Expires time.Time // when State is no longer known unless new rows come
	Checks  []*Check  // in catalog order
}

// Check is everything we can say about one check.
type Check struct {
	ID            string
	State         State
	Since         time.Time // when State began; zero if it is unknown
	AsOf, Expires time.Time // as in Service
	Votes         []Vote    // what each region that counts towards State last saw, or why none could tell
	MayBeBlocking bool      // it is someone else's, and has never answered, or not for a day
	CertExpires   time.Time // zero if none was seen today or yesterday

	Windows   []Window  // 24h, 7d, 30d and 90d
	Days      []Day     // RecentDays of them, oldest first
	Months    []Month   // from the first on record, oldest first
	Stretches []Stretch // the last 90 days, oldest first; what lies between two was not measured
	Outages   []Outage  // those that reach into the last 90 days, oldest first
	Blips     []Outage  // likewise, for failed rounds too few to be an outage
	Regions   []Region  // those with passing rows in Days, in catalog order
}

// Vote is one region's latest word on a check.
type Vote struct {
	Region  string
	Outcome Outcome
	Reason
}

// Reason explains a measurement that did not pass.
type Reason struct {
	Cause  Cause
	Status int // HTTP status, or zero
}

// Counts tallies the rounds that start in some period.
type Counts struct {
	Passed, Failed, Refused, Maintenance, Unmeasured int
	PassedTime, FailedTime, TotalTime                time.Duration
}

// Availability is passed time over passed plus failed time; ok is false if both are zero.
func (c Counts) Availability() (share float64, ok bool) {
	judged := c.PassedTime + c.FailedTime
	if judged == 0 {
		return 0, false
	}
	return float64(c.PassedTime) / float64(judged), true
}

// Coverage is the share of the period that Availability speaks for.
func (c Counts) Coverage() float64 {
	if c.TotalTime == 0 {
		return 0
	}
	return float64(c.PassedTime+c.FailedTime) / float64(c.TotalTime)
}

// Window is a period that ends now.
type Window struct {
	Name string // such as "24h"
	Counts
}

// Day is one UTC day, up to now.
type Day struct {
	Start time.Time
	Counts
	Latency
}

// Month is one UTC calendar month, up to now.
type Month struct {
	Start time.Time
	Counts
}

// Latency describes the total times of some passing rows, in milliseconds.
type Latency struct {
	Samples  int32 // zero: there are no percentiles
	P50, P95 int32
}

// Region is one region's response times for a check.
type Region struct {
	ID     string
	Days   []Latency // parallel to Check.Days
	Hours  []Latency // the current UTC hour and the 23 before it, oldest first
	Recent Latency   // over those hours
	Phases Phases    // over those hours
}

// Phases are mean times in milliseconds. What Total has beyond the others is the download.
type Phases struct {
	DNS, Connect, TLS, Wait, Total float64
}

// Span is the time from From up to, but not including, To.
type Span struct {
	From, To time.Time
}

// Stretch is a row of rounds that were judged alike. Its State is never unknown:
// down marks the failed rounds of an outage, and failing those of a blip.
type Stretch struct {
	Span
	State State
}

// Outage is a series of failed rounds.
type Outage struct {
	Span               // To is zero while it lasts
	LostSight bool     // it ends with its last failed round because nothing was measured after that
	Rounds    int      // how many failed
	Refused   int      // other rounds within it, in which we were turned away
	Regions   []string // those that saw it fail
	Reasons   []Reason // commonest first
	// MayBeBlocking is set where someone else's service had given no answer at
	// all before this, or gave none for a day.
	MayBeBlocking bool
}

// Visits is what one target got from one region yesterday, according to the rows.
type Visits struct {
	Target, Region string
	Count          int
	ShortestGap    time.Duration // zero if there were fewer than two
}
