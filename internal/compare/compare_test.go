package compare_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"plumbline/internal/compare"
	"plumbline/internal/config"
	"plumbline/internal/measured"
	"plumbline/internal/reported"
)

// history has one letter for each minute up to now.
//
// A check is u (up), s (slow), d (in an outage), b (likewise, but perhaps blocking us) or . (not measured).
// The vendor is o (all clear), i (operational with an incident open), g (degraded), x (outage),
// m (maintenance) or . (unknown); O is a minute that starts with an all-clear fetch.
type history struct {
	checks  []string
	vendor  string
	confirm int
}

const staleAfter = 4 // minutes

var (
	start  = time.Date(2027, 1, 1, 23, 30, 0, 0, time.UTC)
	states = map[byte]measured.State{'u': measured.StateUp, 's': measured.StateSlow, 'd': measured.StateDown, 'b': measured.StateDown}
	levels = map[byte]reported.Level{
		'o': reported.LevelOperational, 'O': reported.LevelOperational, 'i': reported.LevelOperational, 'g': reported.LevelDegraded,
		'x': reported.LevelOutage, 'm': reported.LevelMaintenance, '.': reported.LevelUnknown,
	}
)

func minute(n int) time.Time { return start.Add(time.Duration(n) * time.Minute) }

// stretches calls each for every longest run of the minutes below n for which in holds.
func stretches(n int, in func(int) bool, each func(from, to int)) {
	for from := 0; from < n; from++ {
		to := from
		for to < n && in(to) {
			to++
		}
		if to > from {
			each(from, to)
			from = to
		}
	}
}

func checkReport(letters string) *measured.Check {
	c, n := &measured.Check{State: measured.StateUnknown}, len(letters)
	for i := range n {
		if state, ok := states[letters[i]]; ok {
			c.Stretches = append(c.Stretches, measured.Stretch{Span: measured.Span{From: minute(i), To: minute(i + 1)}, State: state})
			if n-i-1 <= staleAfter {
				c.State = state
			}
		}
	}
	for _, letter := range []byte("db") {
		stretches(n, func(i int) bool { return letters[i] == letter }, func(from, to int) {
			o := measured.Outage{Span: measured.Span{From: minute(from)}, MayBeBlocking: letter == 'b'}
			if to < n {
				o.To = minute(to)
			}
			c.Outages = append(c.Outages, o)
		})
	}
	slices.SortFunc(c.Outages, func(a, b measured.Outage) int { return a.From.Compare(b.From) })
	return c
}

func (h history) disagreements() []compare.Disagreement {
	cat := &config.Catalog{Site: config.Site{StaleAfter: staleAfter * time.Minute}, Probe: config.Probe{Confirm: h.confirm}}
	svc, m, r := &config.Service{}, &measured.Service{}, &reported.Service{}
	for _, letters := range h.checks {
		svc.Checks, m.Checks = append(svc.Checks, &config.Check{Interval: time.Minute}), append(m.Checks, checkReport(letters))
	}
	for i, letter := range []byte(h.vendor) {
		if r.Level = levels[letter]; letter != '.' {
			r.Timeline = append(r.Timeline, reported.Stretch{From: minute(i), To: minute(i + 1), Level: r.Level, AllClear: letter == 'o' || letter == 'O'})
		}
		if ms := minute(i).UnixMilli(); letter == 'O' {
			r.AllClear = append(r.AllClear, reported.Run{First: ms, Last: ms, Count: 1})
		}
	}
	return compare.Service(cat, svc, m, r, minute(len(h.vendor)))
}

func (h history) line(from, to int, ours measured.State, theirs reported.Level) string {
	end := "now"
	if to < len(h.vendor) {
		end = fmt.Sprint(to)
	}
	return fmt.Sprintf("%03d-%s %s/%s", from, end, ours, theirs)
}

func (h history) found() (lines []string) {
	for _, d := range h.disagreements() {
		to := len(h.vendor)
		if !d.To.IsZero() {
			to = int(d.To.Sub(start).Minutes())
		}
		lines = append(lines, h.line(int(d.From.Sub(start).Minutes()), to, d.Measured, d.Reported))
	}
	return lines
}

// isUp is true of a minute that was up, or lies in a short silence after one that
// was, with another or the present after it.
func isUp(letters string, i int) bool {
	before, after := i, i
	for before >= 0 && letters[before] == '.' {
		before--
	}
	for after < len(letters) && letters[after] == '.' {
		after++
	}
	return before >= 0 && letters[before] == 'u' && after-before-1 <= staleAfter && (after == len(letters) || letters[after] == 'u')
}

// reference judges minute by minute.
func (h history) reference() (lines []string) {
	n := len(h.vendor)
	denied := make([]bool, n)
	for _, check := range h.checks {
		both := func(i int) bool { return check[i] == 'd' && (h.vendor[i] == 'o' || h.vendor[i] == 'O') }
		stretches(n, both, func(from, to int) {
			for i := from; i < to && to-from >= h.confirm && strings.Contains(h.vendor[from:to], "O"); i++ {
				denied[i] = true
			}
		})
	}
	stretches(n, func(i int) bool { return denied[i] }, func(from, to int) {
		lines = append(lines, h.line(from, to, "down", "operational"))
	})
	unseen := func(i int) bool {
		return (h.vendor[i] == 'g' || h.vendor[i] == 'x') && !slices.ContainsFunc(h.checks, func(c string) bool { return !isUp(c, i) })
	}
	stretches(n, unseen, func(from, to int) {
		level := reported.LevelDegraded
		if strings.Contains(h.vendor[from:to], "x") {
			level = reported.LevelOutage
		}
		if to-from >= h.confirm {
			lines = append(lines, h.line(from, to, "up", level))
		}
	})
	slices.Sort(lines)
	return lines
}

func TestRules(t *testing.T) {
	for _, c := range []struct{ name, check, vendor, want string }{
		{"an outage under an all-clear", "uudddu", "OOOOOO", "002-5 down/operational"},
		{"one that still lasts", "uudddd", "OOOOOO", "002-now down/operational"},
		{"it ends when they report it", "uddddd", "OOOOxx", "001-4 down/operational"},
		{"they report it within the lag", "uudddu", "OOOxxx", ""},
		{"no fetch during the outage", "uudddu", "OOoooO", ""},
		{"an incident is open", "uudddu", "iiiiii", ""},
		{"their maintenance is running", "uudddu", "mmmmmm", ""},
		{"their feed is unknown", "uudddu", "OO...O", ""},
		{"they may be blocking us", "bbbbbb", "OOOOOO", ""},
		{"trouble that we do not see", "uuuuuu", "OggxxO", "001-5 up/outage"},
		{"a missed round does not split it", "uu.uuu", "Oggggg", "001-now up/degraded"},
		{"we are slow and they are degraded", "usssss", "Oggggg", ""},
		{"we measured nothing", "u.....", "Oggggg", ""},
	} {
		if got := strings.Join(history{[]string{c.check}, c.vendor, 2}.found(), ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestRefusalsWithinAnOutageAreNoPartOfADisagreement(t *testing.T) {
	for letters, want := range map[string]string{"udrrrd": "", "uddrrr": "1-3", "ddrrdd": "0-2 4-0"} {
		m := &measured.Service{Checks: []*measured.Check{checkReport(strings.ReplaceAll(letters, "r", "d"))}}
		for i := range letters {
			if letters[i] == 'r' {
				m.Checks[0].Stretches[i].State = measured.StateRefused
			}
		}
		r := &reported.Service{
			Level: reported.LevelOperational, Timeline: []reported.Stretch{{From: start, To: minute(6), Level: reported.LevelOperational, AllClear: true}},
			AllClear: reported.Runs{{First: start.UnixMilli(), Last: minute(5).UnixMilli(), Count: 6, Step: 60_000}},
		}
		svc := &config.Service{Checks: []*config.Check{{Interval: time.Minute}}}
		var got []string
		for _, d := range compare.Service(&config.Catalog{Probe: config.Probe{Confirm: 2}}, svc, m, r, minute(6)) {
			got = append(got, fmt.Sprint(d.From.Sub(start).Minutes(), "-", max(d.To.Sub(start).Minutes(), 0)))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", letters, got, want)
		}
	}
}

func TestEachSideKeepsItsOwnTimes(t *testing.T) {
	got := history{[]string{"uddddduuuu"}, "OoOOxxxxxO", 2}.disagreements()
	want := []compare.Disagreement{
		{From: minute(1), To: minute(4), Measured: "down", Reported: "operational", Fetched: minute(2), Trouble: measured.Span{From: minute(1), To: minute(6)}},
		{From: minute(6), To: minute(9), Measured: "up", Reported: "outage", Trouble: measured.Span{From: minute(4), To: minute(9)}},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestAgreesWithTheReference(t *testing.T) {
	total := 0
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 0))
		n := 1 + random.IntN(80)
		letters := func(choices string) (s string) {
			for len(s) < n {
				s += strings.Repeat(string(choices[random.IntN(len(choices))]), 1+random.IntN(7))
			}
			return s[:n]
		}
		h := history{vendor: letters("OOOooiggxm."), confirm: 1 + random.IntN(3)}
		for range 1 + random.IntN(3) {
			h.checks = append(h.checks, letters("uuuuusddb.."))
		}
		got, want := h.found(), h.reference()
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d: %+v\ngot  %v\nwant %v", seed, h, got, want)
		}
		total += len(want)
	}
	if total < 3000 {
		t.Errorf("the histories hold only %d disagreements", total)
	}
}
