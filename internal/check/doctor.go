package check

import (
	"context"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strings"
	"time"

	"plumbline/internal/config"
	"plumbline/internal/measured"
)

// Resolver looks up names and addresses, as a net.Resolver does.
type Resolver interface {
	LookupAddr(ctx context.Context, addr string) ([]string, error)
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

type doctor struct {
	Options
	cat      *config.Catalog
	out      io.Writer
	problems int
}

// Doctor reports on a region's set-up, and returns how many problems it found.
// It visits only our own pages: what it says of the checks comes from their records.
func Doctor(ctx context.Context, out io.Writer, cat *config.Catalog, dns Resolver, o Options) (problems int) {
	d := &doctor{Options: o, cat: cat, out: out}
	region := cat.Region(o.Region)
	if time.Now().Before(region.Since) {
		d.problem("", "region %s is not active yet: it makes no request before %s", region.ID, region.Since.Format(time.DateOnly))
	} else {
		say(out, "ok", "region "+region.ID+" is active")
		d.pages(ctx)
	}
	d.addresses(ctx, region, dns)
	d.checks()
	return d.problems
}

func (d *doctor) problem(hint, format string, args ...any) {
	d.problems++
	say(d.out, "problem", fmt.Sprintf(format, args...))
	say(d.out, "  hint", hint)
}

func (d *doctor) pages(ctx context.Context) {
	client := d.newClient(d.cat)
	defer client.Close()
	s := ours(d.cat, config.Check{URL: d.cat.Site.URL.JoinPath("bot/")})
	res, err := s.visit(ctx, client, tryPatience)
	if f := (finding{s.judge(res, err), res.Status, err}); f.outcome == measured.Up {
		say(d.out, "ok", "the bot page answers at "+d.cat.BotPage())
	} else {
		d.problem("every request links to it: publish the site, or correct site.url", "the bot page %s does not answer: %s", d.cat.BotPage(), f)
	}
	if d.cat.Probe.Control == nil {
		return
	}
	if res, err = ours(d.cat, config.Check{URL: d.cat.Probe.Control}).visit(ctx, client, tryPatience); answered(res) {
		say(d.out, "ok", "the control URL answers")
	} else {
		d.problem("until it does, checks that get no answer are recorded as unknown", "the control URL does not answer: %v", err)
	}
}

func (d *doctor) addresses(ctx context.Context, region *config.Region, dns Resolver) {
	published := slices.Concat(region.IPv4, region.IPv6)
	if len(published) == 0 {
		say(d.out, "note", "this region publishes no address, so owners cannot tell its visits from an impostor's")
	}
	if region.ReverseDNS == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, d.cat.Probe.Timeout)
	defer cancel()
	forward, _ := dns.LookupNetIP(ctx, "ip", region.ReverseDNS) // a failure leaves no address leading back
	for _, p := range published {
		addr := p.Addr()
		// Of a range, the address in use is the one that the name gives.
		if i := slices.IndexFunc(forward, func(a netip.Addr) bool { return p.Contains(a.Unmap()) }); i >= 0 {
			addr = forward[i].Unmap()
		}
		if err := leadsBack(ctx, dns, addr, region.ReverseDNS); err != nil {
			d.problem("set the PTR record at your hosting provider, and an A or AAAA record for its name", "reverse DNS of %s does not lead back: %v", addr, err)
		} else {
			say(d.out, "ok", fmt.Sprintf("reverse DNS of %s leads back to it", addr))
		}
	}
}

// leadsBack checks that addr is named domain, or something under it, and that this name resolves to addr.
func leadsBack(ctx context.Context, dns Resolver, addr netip.Addr, domain string) error {
	names, err := dns.LookupAddr(ctx, addr.String())
	if err != nil {
		return err
	}
	err = fmt.Errorf("it is named %q, not %s", strings.Join(names, " "), domain)
	for _, name := range names {
		if name = strings.ToLower(strings.TrimSuffix(name, ".")); strings.HasSuffix("."+name, "."+domain) {
			addrs, _ := dns.LookupNetIP(ctx, "ip", name) // a failure finds no address
			if slices.ContainsFunc(addrs, func(a netip.Addr) bool { return a.Unmap() == addr }) {
				return nil
			}
			err = fmt.Errorf("%s does not resolve to it", name)
		}
	}
	return err
}

func (d *doctor) checks() {
	before, count := d.problems, 0
	for _, svc := range d.cat.OptedOut {
		d.problem("take the service out of "+config.File, "%s: address blocked: a host that it checks has opted out", svc.ID)
	}
	last, stops, challenges := d.lastRows(), d.stops(), d.challenges()
	for _, svc := range d.cat.Services {
		for _, c := range svc.Checks {
			if !slices.Contains(c.Regions, d.Region) {
				continue
			}
			count++
			key := jobKey{svc.ID, c.ID}
			f := finding{state: last[key].state}
			switch {
			case !svc.Own && stops.has(key):
				f = finding{state: stateGone}
			case challenges.has(key):
				f = finding{state: state{challenge: "the host"}}
			case f.cause == measured.CauseRedirect, f.cause == measured.CauseBodyCap: // it will never vote
			case f.outcome != measured.Blocked || f.state == stateGone:
				continue
			}
			d.problem(f.hint(svc.ID), "%s/%s: %s", svc.ID, c.ID, f)
		}
	}
	if d.problems == before {
		say(d.out, "ok", fmt.Sprintf("no check is blocked, stopped or challenged (%d in this region, %d on record)", count, len(last)))
	}
}
