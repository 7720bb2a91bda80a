package site

import (
	"cmp"
	"strconv"
	"strings"

	"plumbline/internal/english"
	"plumbline/internal/measured"
)

var causeTexts = map[measured.Cause]string{
	"":                       "no cause recorded",
	measured.CauseDNS:        "DNS lookup failed",
	measured.CauseConnection: "connection failed",
	measured.CauseTLS:        "TLS handshake failed",
	measured.CauseTimeout:    "timed out",
	measured.CauseStatus:     "unexpected status",
	measured.CauseText:       "expected text missing",
	measured.CauseRateCap:    "held back by our own rate cap",
	measured.CauseRedirect:   "redirected further than we follow",
	measured.CauseBodyCap:    "answer longer than we read",
	measured.CauseLocal:      "a fault on our machine",
	measured.CauseOffline:    "our probe was offline",
	measured.CauseAddress:    "address blocked, a problem in our configuration",
	measured.CauseRobots:     "a robots.txt asks us not to visit",
	measured.CauseGone:       "it answered with a status that tells us to stop",
}

func reasonText(r measured.Reason) string {
	if r.Status != 0 && (r.Cause == measured.CauseStatus || r.Cause == "") {
		return "HTTP " + strconv.Itoa(r.Status)
	}
	return cmp.Or(causeTexts[r.Cause], string(r.Cause))
}

// roundsText lists the kinds of round that a period had.
func roundsText(c measured.Counts) string {
	var parts []string
	for _, kind := range []struct {
		n    int
		name string
	}{{c.Passed, "passed"}, {c.Failed, "failed"}, {c.Refused, "refused"}, {c.Maintenance, "in maintenance"}, {c.Unmeasured, "not measured"}} {
		if kind.n > 0 {
			parts = append(parts, english.Number(kind.n)+" "+kind.name)
		}
	}
	return strings.Join(parts, ", ")
}

// outageText says why a check failed and from where.
func (b *Build) outageText(o measured.Outage) string {
	var reasons []string
	for _, r := range o.Reasons {
		reasons = append(reasons, reasonText(r))
	}
	text := english.Count(o.Rounds, "failed round")
	if len(reasons) > 0 {
		text += ": " + strings.Join(reasons, ", ")
	}
	switch {
	case len(o.Regions) == 1 && len(b.cat.Regions) == 1:
		text += ". Seen from one region alone"
	case len(o.Regions) == 1:
		text += ". Seen from one region alone, " + b.regionNames(o.Regions)
	case len(o.Regions) > 1:
		text += ". Seen from " + b.regionNames(o.Regions)
	}
	if o.Refused > 0 {
		text += ". In " + english.Count(o.Refused, "other round") + " it turned us away, so we could not tell"
	}
	if o.LostSight {
		text += ". We then lost sight of it, so it may have lasted longer"
	}
	if o.MayBeBlocking {
		text += ". It gave no answer at all, and may be blocking us"
	}
	return text + "."
}

func (s *Site) regionName(id string) string {
	for i := range s.cat.Regions {
		if r := &s.cat.Regions[i]; r.ID == id {
			return cmp.Or(r.Name, id)
		}
	}
	return id
}

func (s *Site) regionNames(ids []string) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = s.regionName(id)
	}
	return english.And(names)
}
