package prose

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	"plumbline/internal/config"
	"plumbline/internal/english"
	"plumbline/internal/measured"
)

// table writes rows of HTML cells under a head. It leaves out a column that
// is empty in every row, and gives the sentence otherwise if there are no rows.
func table(head []string, rows [][]string, otherwise string) string {
	if len(rows) == 0 {
		return "<p>" + otherwise + "</p>"
	}
	used := make([]bool, len(head))
	for i := range head {
		used[i] = slices.ContainsFunc(rows, func(row []string) bool { return row[i] != "" })
	}
	var b strings.Builder
	line := func(cells []string, before, after string) {
		b.WriteString("<tr>")
		for i, cell := range cells {
			if used[i] {
				b.WriteString(before + cell + after)
			}
		}
		b.WriteString("</tr>\n")
	}
	b.WriteString("<table>\n<thead>\n")
	line(head, `<th scope="col">`, "</th>")
	b.WriteString("</thead>\n<tbody>\n")
	for _, row := range rows {
		line(row, "<td>", "</td>")
	}
	b.WriteString("</tbody>\n</table>")
	return b.String()
}

func code(s string) string { return when(s != "", "<code>"+escape(s)+"</code>") }

func startDate(r config.Region) string {
	if r.Since.IsZero() {
		return ""
	}
	return longDate(r.Since) + when(!r.Since.Equal(r.Since.Truncate(day)), r.Since.Format(", 15:04 UTC"))
}

// load is what a region has to do.
type load struct{ checks, checksADay, feeds int }

func loadOf(cat *config.Catalog, region string) (l load) {
	for _, svc := range cat.Services {
		for _, c := range svc.Checks {
			if slices.Contains(c.Regions, region) {
				l.checks++
				l.checksADay += perDay(c.Interval)
			}
		}
		if region == cat.Feeds.Region && readsFeed(cat, svc) {
			l.feeds++
		}
	}
	return l
}

func ipTable(cat *config.Catalog) string {
	var rows [][]string
	for _, r := range cat.Regions {
		addresses := func(prefixes []netip.Prefix) string {
			if !hasAddresses(r) {
				return "not published yet"
			}
			var cells []string
			for _, p := range prefixes {
				cells = append(cells, code(addressText(p)))
			}
			return strings.Join(cells, "<br>") + when(cells == nil, "not used")
		}
		l := loadOf(cat, r.ID)
		work := when(l.checks > 0, "checks") + when(l.checks > 0 && l.feeds > 0, " and ") + when(l.feeds > 0, "feeds") + when(l == load{}, "nothing yet")
		rows = append(rows, []string{escape(r.Name), escape(r.Location), addresses(r.IPv4), addresses(r.IPv6), code(r.ReverseDNS), work, startDate(r)})
	}
	return table([]string{"Region", "Location", "IPv4", "IPv6", "Reverse DNS", "Used for", "Start date"}, rows, "")
}

func regionsTable(cat *config.Catalog) string {
	var rows [][]string
	for _, r := range cat.Regions {
		l := loadOf(cat, r.ID)
		rows = append(rows, []string{
			escape(r.Name), escape(r.Location), english.Number(l.checks), english.Number(l.checksADay),
			when(l.feeds > 0, english.Number(l.feeds)), when(l.feeds > 0, english.Number(l.feeds*perDay(cat.Feeds.Interval))), startDate(r),
		})
	}
	return table([]string{"Region", "Location", "Checks", "Visits a day", "Feeds", "Fetches a day", "Start date"}, rows, "")
}

func retunedTable(cat *config.Catalog) string {
	var rows [][]string
	for _, svc := range cat.Services {
		for _, c := range svc.Checks {
			if !isRetuned(cat, c) {
				continue
			}
			var regions []string
			for _, id := range c.Regions {
				regions = append(regions, cat.Region(id).Name)
			}
			rows = append(rows, []string{
				escape(svc.Name + when(len(svc.Checks) > 1, " ("+c.ID+")")), code(c.Target), span(c.Interval), span(c.Timeout),
				escape(strings.Join(regions, ", ")), english.Number(perDay(c.Interval) * len(c.Regions)),
			})
		}
	}
	return table([]string{"Service", "Target", "Interval", "Timeout", "From", "Visits a day in all"}, rows, "Every check keeps to the usual schedule.")
}

func visitsTable(cat *config.Catalog, now time.Time, visits []measured.Visits) string {
	yesterday := longDate(now.Add(-day)) + " (UTC)"
	rows := make([][]string, 0, len(visits))
	for _, v := range visits {
		region, gap := v.Region, "one visit only"
		if r := cat.Region(v.Region); r != nil {
			region = r.Name
		}
		if v.Count > 1 {
			gap = span(v.ShortestGap)
		}
		if v.Count > 0 {
			rows = append(rows, []string{code(v.Target), escape(region), english.Number(v.Count), gap})
		}
	}
	return table([]string{"Target", "From", "Visits on " + yesterday, "Shortest gap"}, rows, "Our logs show no visits on "+yesterday+".")
}
