package site

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"strconv"
	"time"
)

const (
	day          = 24 * time.Hour
	momentLayout = "2 Jan 2006, 15:04 UTC"
	hourLayout   = "15:04 UTC"
	dayLayout    = "2 Jan 2006"
)

// moment is a time in words, for places that cannot hold a <time> element.
func moment(t time.Time) string { return t.UTC().Format(momentLayout) }

// stamp is a time for machines.
func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// anchor names an event by its start, so that links to it and its Atom id outlast a rebuild.
func anchor(kind string, start time.Time) string {
	return kind + "-" + start.UTC().Format("20060102T150405Z")
}

// hashedAnchor makes a fragment from an id that can be any text.
func hashedAnchor(kind, id string) string {
	sum := sha256.Sum256([]byte(id))
	return kind + "-" + hex.EncodeToString(sum[:6])
}

// every says how often something happens.
func every(d time.Duration) string {
	return "every " + cmp.Or(map[time.Duration]string{time.Second: "second", time.Minute: "minute", time.Hour: "hour", day: "day"}[d], duration(d))
}

func duration(d time.Duration) string { return string(appendDuration(nil, d)) }

// appendDuration writes d in its two largest units.
func appendDuration(b []byte, d time.Duration) []byte {
	units := [...]struct {
		size time.Duration
		name string
	}{{day, " d"}, {time.Hour, " h"}, {time.Minute, " min"}, {time.Second, " s"}}
	i := 0
	for i < len(units)-1 && d < units[i].size {
		i++
	}
	b = append(strconv.AppendInt(b, int64(d/units[i].size), 10), units[i].name...)
	if rest := d % units[i].size; i < len(units)-1 && rest >= units[i+1].size {
		b = append(strconv.AppendInt(append(b, ' '), int64(rest/units[i+1].size), 10), units[i+1].name...)
	}
	return b
}

// percent rounds a share down, so that only the whole is 100%.
func percent(share float64) string {
	if share >= 1 {
		return "100%"
	}
	// The small addend keeps 0.29, which is 0.28999… in binary, from losing a hundredth.
	hundredths := min(int(share*10000+1e-7), 9999)
	if hundredths == 0 && share > 0 {
		return "<0.01%"
	}
	return string(append(appendHundredths(make([]byte, 0, 8), float64(hundredths)/100), '%'))
}

// wholePercent is percent for places with little room.
func wholePercent(share float64) string {
	if share > 0 && share < 0.01 {
		return "<1%"
	}
	return strconv.Itoa(int(share*100+1e-9)) + "%"
}

// shorten cuts s to about limit bytes, between two characters.
func shorten(s string, limit int) string {
	for i := range s {
		if i >= limit {
			return s[:i] + "…"
		}
	}
	return s
}

// public is the part of a check's or feed's URL that may be published: a query can hold a key.
func public(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}).String()
}
