package prose

import (
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // for machines that have no zone files

	"plumbline/internal/input"
)

var (
	shortHour     = regexp.MustCompile(`^([+-])(\d(:\d\d)?)$`)
	momentPattern = regexp.MustCompile(`^(\d{4}-\d\d?-\d\d?)[Tt ] *(\d\d?:\d\d)(:\d\d(?:\.\d+)?)? *(.*)$`)
)

// Moment reads a date and time followed by a UTC offset or an IANA zone.
func Moment(s string) (time.Time, error) {
	const hint = `write it like "2027-01-31 02:00 +01:00", "2027-01-31 02:00 Europe/Berlin" or "2027-01-31T01:00:00Z"`
	m := momentPattern.FindStringSubmatch(strings.TrimSpace(s))
	if m == nil {
		return time.Time{}, input.Bad(hint, "%q is not a date with a time and a zone", s)
	}
	if m[3] == "" {
		m[3] = ":00"
	}
	clock, err := time.Parse("2006-1-2 15:04:05", m[1]+" "+m[2]+m[3])
	if err != nil {
		return time.Time{}, input.Bad(hint, "%q is not a real date and time", s)
	}
	zone := strings.Trim(m[4], "[]")
	if zone == "" {
		return time.Time{}, input.Bad(hint, "%q has no UTC offset or time zone", s)
	}
	offset := strings.TrimPrefix(strings.TrimPrefix(strings.ToUpper(zone), "UTC"), "GMT")
	offset = shortHour.ReplaceAllString(offset, "${1}0$2")
	for _, layout := range []string{"", "Z07:00", "Z0700", "Z07"} {
		if t, err := time.Parse(layout, offset); err == nil {
			_, east := t.Zone()
			return clock.Add(-time.Duration(east) * time.Second), nil
		}
	}
	// Abbreviations such as CST mean different things in different places.
	location, err := time.LoadLocation(zone)
	if err != nil || !strings.Contains(zone, "/") {
		return time.Time{}, input.Bad(hint, "%q is not a UTC offset or an IANA time zone", zone)
	}
	return inZone(clock, location)
}

// inZone finds the one moment at which a zone's clocks show what clock shows in UTC.
func inZone(clock time.Time, zone *time.Location) (time.Time, error) {
	var moments []time.Time
	for _, near := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		_, east := clock.Add(near).In(zone).Zone()
		t := clock.Add(-time.Duration(east) * time.Second)
		if _, then := t.In(zone).Zone(); then == east {
			moments = append(moments, t)
		}
	}
	switch moments = slices.CompactFunc(moments, time.Time.Equal); len(moments) {
	case 0:
		return time.Time{}, input.Bad("write a UTC offset in place of the zone", "clocks in %s skip %s that day", zone, clock.Format("15:04"))
	case 1:
		return moments[0], nil
	}
	return time.Time{}, input.Bad("write a UTC offset in place of the zone", "clocks in %s show %s twice that day", zone, clock.Format("15:04"))
}
