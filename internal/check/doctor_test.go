package check

import (
	"context"
	"net/netip"
	"strings"
	"testing"
	"time"

	"plumbline/internal/measured"
	"plumbline/internal/store"
)

// zone is a resolver whose records are pairs of an address and a name.
type zone struct{ reverse, forward map[string]string }

func (z zone) LookupAddr(_ context.Context, addr string) ([]string, error) {
	return strings.Fields(z.reverse[addr]), nil
}

func (z zone) LookupNetIP(_ context.Context, _, host string) (addrs []netip.Addr, _ error) {
	for addr, name := range z.forward {
		if name == host {
			addrs = append(addrs, netip.MustParseAddr(addr))
		}
	}
	return addrs, nil
}

func wantLines(t *testing.T, out string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !strings.Contains(strings.Join(strings.Fields(out), " "), line) {
			t.Errorf("%q is not in:\n%s", line, out)
		}
	}
}

func TestDoctorSaysWhatIsWrong(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.Serve("https://status.test", answer(404, ""))
		w.Resolve("a.test", "10.0.0.1")
		yaml := "regions: [{id: main, ipv4: [11.9.9.1, 11.9.9.2, 11.9.9.3], ipv6: ['2a00::/64'], reverse_dns: probe.test}]\n" + serviceA +
			w.fleet("gone", 1, answer(410, "")) + w.fleet("gate", 1, answer(403, "", "Cf-Mitigated", "challenge")) +
			w.fleet("shut", 1, says("User-agent: TestBot\nDisallow: /")) + w.fleet("fine", 1, answer(200, "")) +
			w.fleet("loop", 1, answer(302, "", "Location", "/"))
		w.once(yaml)
		if err := store.WriteDay(measured.Dir(w.options.Workspace, "main"), w.take()); err != nil {
			t.Fatal(err)
		}
		dns := zone{
			reverse: map[string]string{"11.9.9.1": "one.probe.test.", "11.9.9.2": "notprobe.test.", "11.9.9.3": "probe.test.", "2a00::7": "probe.test."},
			forward: map[string]string{"11.9.9.1": "one.probe.test", "11.9.9.2": "notprobe.test", "2a00::7": "probe.test"},
		}
		var out strings.Builder
		if n := Doctor(t.Context(), &out, catalog(t, yaml), dns, w.options); n != 8 {
			t.Errorf("found %d problems:\n%s", n, &out)
		}
		wantLines(t, out.String(), "https://status.test/bot/ does not answer: down (status): status 404",
			"11.9.9.1 leads back", "11.9.9.2 does not lead back", "11.9.9.3 does not lead back", "2a00::7 leads back",
			"a/main: address blocked", "gone0/main: stopped", "plumbline-probe resume gone0", "gate0/main: challenged", "shut0/main: blocked (robots)",
			"loop0/main: unknown (redirect)")
	})
}

func TestDoctorFindsNothingWrongOnceTheRegionIsActive(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.Serve("https://status.test", answer(200, ""))
		cat := catalog(t, "regions: [{id: main, since: 2000-01-02}]\n"+serviceA)
		var out strings.Builder
		before := Doctor(t.Context(), &out, cat, zone{}, w.options)
		time.Sleep(24 * time.Hour)
		if after := Doctor(t.Context(), &out, cat, zone{}, w.options); before != 1 || after != 0 {
			t.Errorf("found %d problems, and then %d:\n%s", before, after, &out)
		}
		wantLines(t, out.String(), "not active yet", "the bot page answers")
	})
}

func TestTryExplainsACheckAndKeepsTheDaemonsPromises(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.Serve("http://a.test", answer(301, "", "Location", "https://b.test/"))
		w.Serve("https://b.test", answer(503, ""))
		yaml := serviceA + w.fleet("gone", 1, answer(410, ""))
		w.once(yaml)
		w.take()
		w.Forget()
		start := time.Now()

		var out strings.Builder
		for _, what := range []string{"a", "gone0/main", "http://gone0.test/", "http://10.0.0.1/"} {
			if err := Try(t.Context(), &out, catalog(t, yaml), what, w.options); err != nil {
				t.Fatal(err)
			}
		}
		wantLines(t, out.String(), "GET http://a.test/ addresses 11.0.0.0 connected 11.0.0.0 status 301", "GET https://b.test/",
			"verdict down (status): status 503", "verdict stopped", "verdict address blocked")
		if seen := w.Requests(); len(seen) != 2 || seen[0].At.Sub(start) < 9*time.Second {
			t.Errorf("the hosts saw %v", seen)
		}
		if err := Try(t.Context(), &out, catalog(t, yaml), "typo", w.options); err == nil {
			t.Error("a wrong id was taken for a host")
		}
	})
}
