package prose

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"plumbline/internal/config"
	"plumbline/internal/english"
)

// placeholder is a text, a table or a condition. docs/content.md lists them all.
type placeholder struct {
	text      string // empty if the catalog gives it no value
	table     func() string
	condition *bool
}

func (p placeholder) holds() bool {
	return p.text != "" || p.table != nil || p.condition != nil && *p.condition
}

func placeholders(cat *config.Catalog) map[string]placeholder {
	all := map[string]placeholder{
		"ip_table":      {table: func() string { return ipTable(cat) }},
		"regions_table": {table: func() string { return regionsTable(cat) }},
		"retuned_table": {table: func() string { return retunedTable(cat) }},
		"visits_table":  {table: func() string { return visitsMark }},
	}
	for name, text := range texts(cat) {
		all[name] = placeholder{text: text}
	}
	for name, holds := range conditions(cat) {
		all[name] = placeholder{condition: &holds}
	}
	return all
}

func texts(cat *config.Catalog) map[string]string {
	p, rate := cat.Probe, cat.Network.HostRate
	contactURL := cat.Bot.Contact
	if !strings.Contains(contactURL, "://") {
		contactURL = "mailto:" + contactURL
	}
	return map[string]string{
		"site_title":     cat.Site.Title,
		"site_url":       cat.Site.URL.String(),
		"stale_after":    span(cat.Site.StaleAfter),
		"bot_name":       cat.Bot.Name,
		"user_agent":     cat.UserAgent(),
		"contact":        cat.Bot.Contact,
		"contact_url":    contactURL,
		"reply_within":   cat.Bot.ReplyWithin,
		"policy_changed": when(!cat.Bot.PolicyChanged.IsZero(), longDate(cat.Bot.PolicyChanged)),
		"region_count":   english.Count(len(cat.Regions), "region"),
		"host_rate":      english.Count(rate.Count, "request") + " in any " + period(rate.Per),

		"interval":          period(p.Interval),
		"checks_a_day":      timesADay(p.Interval),
		"timeout":           span(min(p.Timeout, p.Interval)),
		"target_gap":        when(p.TargetGap > 0, span(p.TargetGap)),
		"max_wait":          when(p.MaxWait > 0, span(p.MaxWait)),
		"max_redirects":     when(p.MaxRedirects > 0, english.Count(p.MaxRedirects, "redirect")),
		"max_body":          size(p.MaxBody),
		"confirm":           english.Count(p.Confirm, "failed round"),
		"confirm_intervals": english.Count(p.Confirm, "interval"),
		"min_regions":       english.Count(min(p.MinRegions, len(cat.Regions)), "region"),
		"stop_on":           alternatives(p.StopOn),
		"evidence_keep":     when(p.Evidence.PublicKey != "", span(p.Evidence.Keep)),
		"feed_region":       cat.Region(cat.Feeds.Region).Name,
		"feed_interval":     span(cat.Feeds.Interval),
		"fetches_a_day":     timesADay(cat.Feeds.Interval),
		"feed_stop_on":      alternatives(cat.Feeds.StopOn),
		"min_regions_sql":   strconv.Itoa(p.MinRegions),
	}
}

func conditions(cat *config.Catalog) map[string]bool {
	anyService := func(f func(*config.Service) bool) bool { return slices.ContainsFunc(cat.Services, f) }
	anyRegion := func(f func(config.Region) bool) bool { return slices.ContainsFunc(cat.Regions, f) }
	anyCheck := func(f func(*config.Check) bool) bool {
		return anyService(func(s *config.Service) bool { return slices.ContainsFunc(s.Checks, f) })
	}
	checks := anyCheck(func(*config.Check) bool { return true })
	feeds := anyService(func(s *config.Service) bool { return readsFeed(cat, s) })
	return map[string]bool{
		"active":          checks || feeds,
		"checks":          checks,
		"own_services":    anyService(func(s *config.Service) bool { return s.Own }),
		"tcp_checks":      anyCheck(func(c *config.Check) bool { return c.URL.Scheme == "tcp" }),
		"retuned":         anyCheck(func(c *config.Check) bool { return isRetuned(cat, c) }),
		"feeds":           feeds,
		"feed_history":    anyService(func(s *config.Service) bool { return readsFeed(cat, s) && s.Feed.History != nil }),
		"several_regions": len(cat.Regions) > 1,
		"addresses":       anyRegion(hasAddresses),
		"all_addresses":   !anyRegion(func(r config.Region) bool { return !hasAddresses(r) }),
		"reverse_dns":     anyRegion(func(r config.Region) bool { return r.ReverseDNS != "" }),
		"start_dates":     anyRegion(func(r config.Region) bool { return !r.Since.IsZero() }),
		"robots_all":      cat.Network.RobotsAll,
		"private_ranges":  len(cat.Network.Allow) > 0,
		"control":         cat.Probe.Control != nil,
		"blips":           cat.Probe.Confirm > 1,
		"published_data":  cat.Publish.Data,
	}
}

func readsFeed(cat *config.Catalog, s *config.Service) bool {
	return s.Feed != nil && s.Feed.Reviewed != nil && !cat.HasOptedOut(s.Feed.URL.Hostname())
}

func hasAddresses(r config.Region) bool { return len(r.IPv4)+len(r.IPv6) > 0 }

func isRetuned(cat *config.Catalog, c *config.Check) bool {
	return c.Interval != cat.Probe.Interval || c.Timeout != min(cat.Probe.Timeout, c.Interval) || len(c.Regions) != len(cat.Regions)
}

func when(ok bool, text string) string {
	if !ok {
		return ""
	}
	return text
}

const day = 24 * time.Hour

// span writes a duration exactly, in the largest unit that it has two or more of.
func span(d time.Duration) string {
	for _, unit := range []struct {
		length time.Duration
		name   string
	}{{day, "day"}, {time.Hour, "hour"}, {time.Minute, "minute"}} {
		if d > unit.length && d%unit.length == 0 {
			return english.Count(int(d/unit.length), unit.name)
		}
	}
	return strconv.FormatFloat(d.Seconds(), 'f', -1, 64) + " second" + when(d != time.Second, "s")
}

// period is span as it reads after "every" or "any".
func period(d time.Duration) string { return strings.TrimPrefix(span(d), "1 ") }

// perDay is the most times that something done every interval falls in one day.
func perDay(interval time.Duration) int { return int((day + interval - 1) / interval) }

func timesADay(interval time.Duration) string {
	if perDay(interval) == 1 {
		return "once a day"
	}
	return english.Count(perDay(interval), "time") + " a day"
}

func size(bytes int64) string {
	if bytes%1024 == 0 {
		return english.Number(int(bytes/1024)) + " KiB"
	}
	return english.Count(int(bytes), "byte")
}

func longDate(t time.Time) string { return t.UTC().Format("2 January 2006") }

// alternatives writes "403, 404 or 410".
func alternatives(statuses []int) string {
	return english.Or(strings.Fields(strings.Trim(fmt.Sprint(statuses), "[]")))
}
