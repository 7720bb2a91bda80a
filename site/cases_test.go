package site_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"plumbline/internal/measured"
	"plumbline/internal/reported"
)

func TestEveryFileGivesTheSameState(t *testing.T) {
	for _, c := range []struct{ rounds, state, word, sentence string }{
		{"uuuu", "up", "Up", "Acme is passing our check."},
		{"uuss", "slow", "Slow", "but slowly"},
		{"uuud", "failing", "Failing", "not yet confirmed as an outage"},
		{"uudd", "down", "Down", "Acme has been failing our check since 2 Jan 2027, 11:59 UTC."},
		{"uurr", "refused", "Refused", "turning our check away (HTTP 403)"},
		{"uubb", "stopped", "Stopped", "address blocked"},
		{"uu" + strings.Repeat(".", 180), "unknown", "Unknown", "no recent result"},
		{"", "unknown", "Unknown", "no result yet"},
	} {
		w := newWorld(t, acme)
		w.minutes("acme", c.rounds)
		out := w.render(noon)
		for _, page := range []string{"index.html", "measured/index.html", "services/acme/index.html", "measured/acme/index.html"} {
			out.says(t, page, "We measured"+c.word)
		}
		out.says(t, "services/acme/index.html", c.sentence)
		out.says(t, "measured/acme/badge.svg", ">"+c.state+"<")
		out.fields(t, "measured/acme/index.json", map[string]string{"state": `"` + c.state + `"`})
		out.fields(t, "measured/index.json", map[string]string{"services.0.state": `"` + c.state + `"`})
		if strings.Contains(out["measured/acme/feed.xml"], "Outage, ongoing") != (c.state == "down") {
			t.Errorf("%s: the feed says\n%s", c.state, out["measured/acme/feed.xml"])
		}
	}
}

func TestHeadlineIsAllClearOnlyIfEveryServiceIs(t *testing.T) {
	for rounds, want := range map[string]string{"uuuu": "All 2 up", "uudd": "1 of 2 down", "": "1 of 2 unknown"} {
		w := newWorld(t, acme+service("other", true, false))
		w.minutes("other", "uuuu")
		w.minutes("acme", rounds)
		w.render(noon).says(t, "index.html", "We measured"+want)
	}
}

func TestAnOldResultShowsItsTime(t *testing.T) {
	w := newWorld(t, acme)
	w.minutes("acme", "uuuu")
	out := w.render(noon.Add(3 * time.Hour))
	out.says(t, "services/acme/index.html", "We measuredUnknown", "As of 2 Jan 2027, 12:00 UTC")
	out.says(t, "measured/acme/badge.svg", "unknown", "2027-01-02 12:00 UTC")
}

func TestOneRegionAndPossibleBlockingAreSaid(t *testing.T) {
	w := newWorld(t, acme)
	w.minutes("acme", "dddd", "eu")
	for i := range w.rows["eu"] {
		w.rows["eu"][i].Cause, w.rows["eu"][i].Status = measured.CauseTimeout, nil
	}
	w.reports["acme"] = saying(reported.LevelOperational, "Fine")
	out := w.render(noon)
	out.says(t, "services/acme/index.html", "may be blocking us", "one region alone", "Europe: timed out")
	out.fields(t, "disagreements/index.json", map[string]string{"disagreements": "[]"})
}

func TestDaysBeforeInstallAreNotMeasured(t *testing.T) {
	w := newWorld(t, acme)
	w.measure("acme", noon.Add(-36*time.Hour), noon.Add(time.Second), 10*time.Minute, measured.Up)
	out := w.render(noon)
	out.says(t, "index.html", "Last 30 days: 2 with no failed round and 28 not measured")
	out.says(t, "measured/acme/index.html", "88 not measured", "5 Oct 2026 to 31 Dec 2026not measured")
}

func TestAFailedMinuteDoesNotLookLikeALostDay(t *testing.T) {
	height := func(failed time.Duration) string {
		w, from := newWorld(t, acme), noon.Add(-36*time.Hour)
		w.measure("acme", from, from.Add(failed), time.Minute, measured.Down, "eu")
		w.measure("acme", from.Add(failed), noon, time.Minute, measured.Up, "eu")
		notch := regexp.MustCompile(`class="(?:warn|bad)" d="M88 \d+h1v(\d+)`)
		return notch.FindStringSubmatch(w.render(noon)["measured/acme/index.html"])[1]
	}
	if minute, whole := height(time.Minute), height(day); minute != "7" || whole != "40" {
		t.Errorf("a minute is %s high and a day %s", minute, whole)
	}
}

func maintenance(from, to string) []string {
	return []string{"content/notices/work.md", "---\ntitle: Database move\nkind: maintenance\nservices: [acme]\nfrom: " + from + "\nto: " + to + "\n---\nIt may be *slow*.\n"}
}

func TestMaintenanceTomorrowHidesNoOutageToday(t *testing.T) {
	w := newWorld(t, acme, maintenance("2027-01-03T02:00:00Z", "2027-01-03T04:00:00Z")...)
	w.minutes("acme", "uudd")
	w.render(noon).says(t, "services/acme/index.html", "We measuredDown", "Our planned maintenance", "Database move")
}

func TestFailuresInOurWindowAreMaintenance(t *testing.T) {
	w := newWorld(t, acme, maintenance("2027-01-02 12:58 Europe/Berlin", "2027-01-02 14:00 Europe/Berlin")...)
	w.minutes("acme", "uuddd")
	out := w.render(noon.Add(time.Second))
	out.says(t, "measured/acme/index.html", "We measuredMaintenance", "2 Jan 2027, 11:58 UTC to 13:00 UTC", "It may be slow.", "!Outage,")
	out.fields(t, "measured/acme/index.json", map[string]string{"checks.0.windows.24h.maintenance": "3", "checks.0.windows.24h.failed": "0"})

	later := w.render(noon.Add(day))
	later.says(t, "index.html", "!Database move")
	later.says(t, "measured/acme/index.html", "Earlier notices", "Database move")
}

func TestASummerWindowIsShownInUTC(t *testing.T) {
	w := newWorld(t, acme, maintenance("2027-07-02 02:00 Europe/Berlin", "2027-07-02 04:00 Europe/Berlin")...)
	w.render(noon).says(t, "index.html", "2 Jul 2027, 00:00 UTC to 02:00 UTC")
}

func TestAnEntryKeepsItsIDAndDate(t *testing.T) {
	entries := func(feed string) []string {
		return regexp.MustCompile(`<entry><id>[^<]+|<published>[^<]+`).FindAllString(feed, -1)
	}
	w := newWorld(t, acme)
	w.minutes("acme", "uudddddduu")
	w.reports["acme"] = saying(reported.LevelOperational, "Fine")
	early, late, over := w.render(noon.Add(-5*time.Minute)), w.render(noon.Add(-3*time.Minute)), w.render(noon)
	for _, feed := range []string{"measured/acme/feed.xml", "measured/feed.xml", "disagreements/feed.xml"} {
		if first := entries(early[feed]); len(first) != 2 || !slices.Equal(first, entries(late[feed])) || !slices.Equal(first, entries(over[feed])) {
			t.Errorf("%s changes identity:\n%s\n%s\n%s", feed, early[feed], late[feed], over[feed])
		}
		updated := regexp.MustCompile(`<updated>[^<]+`)
		if updated.FindString(early[feed]) != updated.FindString(late[feed]) || updated.FindString(late[feed]) == updated.FindString(over[feed]) {
			t.Errorf("%s should be updated when the outage ends, and only then", feed)
		}
	}
}

func TestRenamingKeepsHistoryAndAddresses(t *testing.T) {
	var outs []output
	for _, catalog := range []string{acme, strings.Replace(acme, "name: Acme", "name: Zenith, group: Payments", 1)} {
		w := newWorld(t, catalog)
		w.minutes("acme", "uuddduu")
		outs = append(outs, w.render(noon))
	}
	const file = "measured/acme/index.json"
	if !slices.Equal(outs[0].pages(), outs[1].pages()) || outs[0].field(t, file, "checks") != outs[1].field(t, file, "checks") {
		t.Error("the pages or the history changed")
	}
	outs[1].says(t, "index.html", "Zenith", "Payments")
}

func TestPagesStaySmallWhenAServiceFlaps(t *testing.T) {
	w := newWorld(t, acme)
	w.minutes("acme", strings.Repeat("uddud", 1000), "eu")
	w.reports["acme"] = saying(reported.LevelOperational, "Fine")
	out := w.render(noon)
	for _, page := range out.pages() {
		if len(out[page]) > 150_000 {
			t.Errorf("%s has %d bytes", page, len(out[page]))
		}
	}
	out.says(t, "measured/acme/index.html", "more are in the JSON")
	out.field(t, "measured/acme/index.json", "checks.0.outages.999")
	checkLinks(t, out)
}

func TestVendorsAreQuotedAndNotJudged(t *testing.T) {
	vanished, instant := incident("a", "Vanished", noon.Add(-day), noon), incident("b", "Instant", noon.Add(-day), noon.Add(-day))
	vanished.Resolved, vanished.Ended, vanished.SeenResolved, vanished.Unlisted = false, time.Time{}, time.Time{}, noon.Add(-time.Hour)
	instant.Edits = []reported.Edit{{Seen: noon, Field: "impact", From: "critical", To: "minor"}}
	w := newWorld(t, acme)
	r := saying(reported.LevelOperational, "All good")
	r.Incidents, r.Feed, r.Level, r.Cause = []reported.Event{vanished, instant}, reported.FeedUnreadable, reported.LevelUnknown, "tls"
	w.reports["acme"] = r
	w.render(noon).says(t, "reported/acme/index.html",
		"They reportUnknown", "could not read the feed of Acme (TLS handshake failed)", "on 2 Jan 2027, 12:00 UTC, it said All good",
		"Vanished no longer listed", "No longer listed since 2 Jan 2027, 11:00 UTC", "(duration unknown)", "the impact change from critical to minor")
}

func TestTheAnswerSaysWhatALevelRestsOn(t *testing.T) {
	const parts, none = reported.BasisComponents, reported.BasisNone
	apps, chosen := []reported.Component{{Name: "Apps"}}, reported.Component{Name: "Apps", Chosen: true}
	for want, r := range map[string]reported.Service{
		"This is its status for Apps.":                       {Basis: parts, Components: []reported.Component{chosen}},
		"the worst of the 2 components that we follow.":      {Basis: parts, Components: []reported.Component{chosen, chosen}},
		"we take this level from its worst component.":       {Basis: parts, Components: apps},
		"does not list API, which we follow":                 {Basis: parts, Components: apps, Missing: []string{"API"}},
		"no status for its parts, so we cannot give that of": {Basis: parts, Missing: []string{"API"}},
		"The feed of Acme gives no overall status.":          {Basis: none, Components: apps},
		"On 2 Jan 2027, 12:00 UTC we first saw Undated.":     {Basis: none, Posts: []reported.Post{{Title: "Undated", FirstSeen: noon}}},
	} {
		w := newWorld(t, acme)
		r.Feed, r.AsOf, w.reports["acme"] = reported.FeedOK, noon, &r
		w.render(noon).says(t, "reported/acme/index.html", want)
	}
}

func TestRefusalsWithinAnOutageAreSaid(t *testing.T) {
	w := newWorld(t, acme)
	w.minutes("acme", "udddrr")
	w.reports["acme"] = saying(reported.LevelOperational, "Fine")
	w.render(noon).says(t, "services/acme/index.html", "We measuredRefused", "In 2 other rounds it turned us away", "!have differed since")
}

func TestACheckThatCannotTellSaysWhy(t *testing.T) {
	w := newWorld(t, acme)
	w.minutes("acme", "uu", "eu")
	for i := range w.rows["eu"] {
		w.rows["eu"][i].Outcome, w.rows["eu"][i].Cause = measured.Unknown, measured.CauseRedirect
	}
	w.render(noon).says(t, "services/acme/index.html", "We measuredUnknown", "Europe: redirected further than we follow.")
	w.render(noon.Add(time.Hour)).says(t, "services/acme/index.html", "We measuredUnknown", "!redirected")
}

func TestAnIncidentOpenForAHundredDaysIsShown(t *testing.T) {
	varied(t).render(noon).says(t, "services/slow/index.html", "One incident is open: Delayed webhooks", "from 24 Sep 2026")
}

func TestARegionThatHasNotStartedIsNotCounted(t *testing.T) {
	w := newWorld(t, strings.Replace(acme, "name: Asia", "name: Asia, since: 2027-02-01", 1))
	w.minutes("acme", "uuu", "eu", "us")
	w.render(noon).says(t, "services/acme/index.html", "Seen from 2 of 2 regions", "from Europe and North America.", "!Asia")
}

func TestTheAnswerSpeaksOfEveryCheck(t *testing.T) {
	varied(t).render(noon).says(t, "services/two/index.html", "passing our “db” check, but not from Asia.", "Up: api.", "We run two ourselves.")
}

func TestAListOfPostsHasNoLevelAndNoChart(t *testing.T) {
	varied(t).render(noon).says(t, "services/quoted/index.html", "They reportUnknown", "The latest is Network work is done", "!Last 90 days")
}

func TestACauseIsGivenOnce(t *testing.T) {
	for _, rounds := range []string{"uurr", "uubb"} {
		w := newWorld(t, "site: {url: status.example.org}\nbot: {contact: bots@example.org}\nservices: [{id: acme, url: acme.example.com}]")
		w.minutes("acme", rounds, "main")
		w.render(noon).says(t, "services/acme/index.html", "!Cause:")
	}
}

func TestAStoppedCheckIsNotSaidToRun(t *testing.T) {
	w := newWorld(t, acme)
	w.minutes("acme", "uubb", "eu", "us")
	w.render(noon).says(t, "services/acme/index.html", "We have stopped our check", "!We check")
}
