package feed

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"plumbline/internal/reported"
	"plumbline/internal/visit/visittest"
)

func TestAFeedIsReadOnlyUnderAReviewOfItsHost(t *testing.T) {
	inWorld(t, "services: [{id: a, feed: {url: 'http://a.test/feed'}}]", func(w *world) {
		w.run(2 * time.Minute)
		w.edit(strings.Replace(oneFeed, "host: a.test", "host: b.test", 1))
		w.run(2 * time.Minute)
		if w.wantStatus("a unreviewed never no the review is for b.test"); len(w.net.Dials()) > 0 {
			w.Fatal("the vendor was visited")
		}
		w.edit(oneFeed)
		w.run(2 * time.Second)
		w.wantPage("ok operational")
		w.edit("services: [{id: a, feed: {url: 'http://a.test/feed'}}]")
		w.run(5 * time.Minute)
		w.wantFetches(1)
	})
}

func TestAReviewWithdrawnStopsARequestThatWaitsForItsTurn(t *testing.T) {
	const slowly = "network: {host_rate: 1/20s}\n"
	inWorld(t, slowly+oneFeed, func(w *world) {
		w.run(10 * time.Second)
		w.edit(slowly + "services: [{id: a, feed: {url: 'http://a.test/feed'}}]")
		w.run(2 * time.Minute)
		w.wantFetches(0)
	})
}

func TestValidatorsGoBackUnchangedToTheirOwnURL(t *testing.T) {
	const etag, date = "W/\"caf\xe9\"", "Fri, 31 Dec 1999 23:00:00 GMT"
	inWorld(t, oneFeed, func(w *world) {
		wantSent := func(tag, since string) {
			w.Helper()
			all := w.fetches()
			if h := all[len(all)-1].Header; h.Get("If-None-Match") != tag || h.Get("If-Modified-Since") != since {
				w.Fatalf("got %v", h)
			}
		}
		w.say("/feed", 200, summary("minor"), "ETag", etag, "Last-Modified", date)
		w.run(10 * time.Second)
		w.say("/feed", 200, `{"status": {"ind`, "ETag", `"broken"`)
		w.run(time.Minute)
		w.say("/feed", 304, "")
		w.run(time.Minute)
		w.stop()
		w.run(time.Minute)
		wantSent(etag, date)
		w.wantPage("ok degraded")
		w.wantReadings(1)

		w.edit(strings.Replace(oneFeed, "/feed", "/feed?v=2", 1))
		w.run(time.Minute)
		wantSent("", "")
		w.wantPage("unreadable unknown status") // a 304 that nobody asked for
	})
}

func TestALostReadingIsFetchedAgainWhole(t *testing.T) {
	inWorld(t, oneFeed, func(w *world) {
		w.answer("/feed", func(rw http.ResponseWriter, r *http.Request) {
			rw.Header().Set("ETag", `"1"`)
			http.ServeContent(rw, r, "", time.Time{}, strings.NewReader(summary("minor")))
		})
		w.once()
		w.remove("data/reported/readings")
		w.run(70 * time.Second)
		w.wantPage("ok degraded")
	})
}

func TestARedirectIsShownAndNotFollowed(t *testing.T) {
	inWorld(t, oneFeed, func(w *world) {
		w.say("/feed", 301, "", "Location", "/new")
		w.say("/new", 200, summary("none"))
		w.run(130 * time.Second)
		w.wantFetches(3)
		w.wantPage("moved unknown")
		w.wantStatus("a moved", "moved to http://a.test/new")
		w.edit(strings.Replace(oneFeed, "/feed", "/new", 1))
		w.run(time.Minute)
		w.wantPage("ok operational")
	})
}

func TestBeingTurnedAwayStopsAFeedUntilAPersonResumesIt(t *testing.T) {
	for _, c := range []struct {
		status      int
		cause, text string
		header      []string
	}{
		{403, "status", "HTTP 403", nil}, {404, "status", "HTTP 404", nil}, {410, "status", "HTTP 410", nil},
		{429, "status", "HTTP 429", []string{"Retry-After", "1"}},
		{503, "challenge", "a bot challenge", []string{"Cf-Mitigated", "challenge"}},
	} {
		t.Run(c.text, func(t *testing.T) {
			inWorld(t, twoURLs, func(w *world) {
				w.say("/feed", c.status, "", c.header...)
				w.run(5 * time.Minute)
				w.say("/feed", 200, summary("none"))
				for _, lost := range []string{".cache", "data/state", "data/reported", "data/state"} {
					w.stop()
					w.remove(lost)
					time.Sleep(72 * time.Hour)
					w.run(2 * time.Minute)
					w.wantFetches(1)
					w.wantPage("stopped unknown " + c.cause)
				}
				w.wantStatus("a stopped", "stopped by "+c.text, "resume a")
				if c.status == 429 {
					w.stop()
				}
				if resumed, err := Resume(w.cat, "", w.Options); err != nil || !slices.Equal(resumed, []string{"a"}) {
					w.Fatal(resumed, err)
				}
				w.run(10 * time.Second)
				w.wantFetches(2)
				w.wantPage("ok operational")
			})
		})
	}
}

func TestAStopOutlastsItsDayAndResumingKeepsTheFloor(t *testing.T) {
	inWorld(t, oneFeed, func(w *world) {
		time.Sleep(24*time.Hour - 10*time.Second)
		w.say("/feed", 429, "")
		w.run(20 * time.Second)
		w.stop()
		w.remove("data/reported/fetches/day=2000-01-01")
		w.remove("data/state")
		w.wantStatus("a stopped")
		_, err := Resume(w.cat, "a", w.Options)
		w.must(err)
		w.wantPage("unread unknown")
		w.remove("data/state")
		w.run(70 * time.Second)
		w.wantFetches(2)
	})
}

func TestTheHistoryTakesATurnHourlyAndAfterAnIncidentCloses(t *testing.T) {
	inWorld(t, twoURLs, func(w *world) {
		w.say("/feed", 200, summary("major", incident("identified", "")))
		w.say("/history", 200, history(incident("identified", "")))
		w.run(4*time.Minute + 30*time.Second)
		w.stop()
		w.say("/feed", 200, summary("none"))
		w.say("/history", 200, history(incident("resolved", "")))
		w.run(65 * time.Minute)
		w.wantFetches(70)
		var turns []int
		for i, r := range w.fetches() {
			if strings.HasSuffix(r.URL, "/history") {
				turns = append(turns, i)
			}
		}
		if e := w.page().Incidents[0]; !slices.Equal(turns, []int{1, 6, 66}) || !e.Resolved {
			w.Errorf("the history had turns %v, and the incident is %+v", turns, e)
		}
	})
}

func TestOnlyA404StopsTheHistoryAlone(t *testing.T) {
	for status, want := range map[int]string{404: "ok operational", 429: "stopped unknown status", 500: "ok operational"} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			inWorld(t, twoURLs, func(w *world) {
				w.say("/history", status, "")
				w.run(3 * time.Minute)
				w.stop()
				w.wantStatus("history: ", fmt.Sprint("HTTP ", status))
				w.remove("data/state")
				time.Sleep(2 * time.Hour)
				w.net.Forget()
				w.run(130 * time.Second)
				w.wantPage(want)
				if again := slices.ContainsFunc(w.net.Requests(), func(r visittest.Request) bool { return strings.HasSuffix(r.URL, "/history") }); again != (status == 500) {
					w.Errorf("the history was fetched again: %t", again)
				}
			})
		})
	}
}

func TestRequestsNameTheBotCarryNoCookieAndAreNotRetried(t *testing.T) {
	inWorld(t, oneFeed, func(w *world) {
		w.say("/feed", 503, "", "Set-Cookie", "a=b")
		w.run(70 * time.Second)
		w.answer("/feed", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		w.run(time.Minute)
		w.wantFetches(3)
		for _, r := range w.net.Requests() {
			if r.Method != http.MethodGet || r.Header.Get("User-Agent") != w.cat.UserAgent() || r.Header.Get("Cookie") != "" {
				w.Errorf("got %+v", r)
			}
		}
	})
}

func TestFeedsOnOneHostShareItsRate(t *testing.T) {
	catalog := "services:\n"
	for n := range 20 {
		catalog += fmt.Sprintf("- {id: s%d, feed: {url: 'http://a.test/feed?%[1]d', %s}}\n", n, review)
	}
	inWorld(t, catalog, func(w *world) {
		w.run(179 * time.Second)
		all := w.net.Requests()
		for i := 2; i < len(all); i++ {
			if span := all[i].At.Sub(all[i-2].At); span < 5*time.Second {
				w.Fatalf("three requests within %s", span)
			}
		}
		if len(all) != 61 {
			w.Errorf("%d requests", len(all))
		}
	})
}

func TestAHostThatIsOffLimitsGetsNoFetch(t *testing.T) {
	for cause, arrange := range map[string]func(*world){
		"address opted out": func(w *world) { w.edit("network: {opted_out: [a.test]}\n" + oneFeed) },
		"address private":   func(w *world) { w.net.Resolve("a.test", "10.0.0.1") }, // in the fake network
		"robots":            func(w *world) { w.say("/robots.txt", 200, "User-agent: TestBot\nDisallow: /") },
	} {
		t.Run(cause, func(t *testing.T) {
			inWorld(t, oneFeed, func(w *world) {
				arrange(w)
				w.run(3 * time.Minute)
				w.wantFetches(0)
				w.wantPage("stopped unknown " + strings.Fields(cause)[0])
				if w.wantStatus(map[bool]string{true: "robots.txt", false: "address blocked"}[cause == "robots"]); cause != "robots" && len(w.net.Dials()) > 0 {
					w.Error("a connection was made")
				}
			})
		})
	}
}

func TestStatusNamesAnOptOutBeforeAnyFetch(t *testing.T) {
	inWorld(t, "network: {opted_out: [a.test]}\nservices: [{id: a, feed: 'http://a.test/feed'}]", func(w *world) {
		w.wantStatus("a stopped never no address blocked: its host has opted out")
	})
}

func TestFeedsAreReadOnlyFromWhatTheirRegionHasPublished(t *testing.T) {
	const regions = "regions: [{id: eu, ipv6: ['2a00:9::1']}, {id: us, ipv4: [11.9.9.9], since: 2000-01-02}]\nfeeds: {region: us, interval: 1h}\n"
	inWorld(t, regions+oneFeed, func(w *world) {
		w.net.Resolve("a.test", "2a00::1", "11.1.1.1")
		w.net.Serve("http://a.test", w)
		w.once()
		if w.run(23 * time.Hour); len(w.net.Dials()) > 0 {
			w.Fatal("it connected before the region's start date")
		}
		w.run(2 * time.Hour)
		w.wantPage("ok operational")
		if dials := w.net.Dials(); slices.ContainsFunc(dials, func(d visittest.Dial) bool { return d.To.Addr().Is6() }) {
			w.Errorf("got the dials %v", dials)
		}
	})
}

func TestAQueryStringReachesNoRow(t *testing.T) {
	inWorld(t, strings.Replace(oneFeed, "/feed", "/feed?key=sesame", 1), func(w *world) {
		w.say("/feed", 200, `[{"id": "i", "begin": "1999-12-31T23:00:00Z", "external_desc": "Leak", "uri": "incidents/i"}]`)
		w.run(10 * time.Second)
		w.say("/feed", 302, "", "Location", "/new?key=sesame")
		w.run(time.Minute)
		rows := fmt.Sprint(w.items(), rowsOf[reported.Fetch](w, reported.FetchesDir(w.Workspace)))
		if strings.Contains(rows, "sesame") || !strings.Contains(rows, "http://a.test/incidents/i") {
			w.Error(rows)
		}
	})
}
