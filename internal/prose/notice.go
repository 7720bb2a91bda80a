package prose

import (
	"cmp"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"
	"time"

	"plumbline/internal/input"
	"plumbline/internal/measured"
)

// The kinds of Notice.
const (
	Maintenance = "maintenance"
	Note        = "note"
	Correction  = "correction"
)

// Notice is something that we ourselves announce, from content/notices.
type Notice struct {
	ID       string // the file's name without its extension
	Title    string
	Kind     string
	Services []string  // ids; empty for the whole site, which maintenance never is
	From, To time.Time // in UTC; To may be zero, except for maintenance
	body     string
}

// Body returns the notice's HTML for a page from which root, such as "../../"
// or the site's address, leads to the site's root.
func (n *Notice) Body(root string) template.HTML { return withRoot(n.body, root) }

// NoticesFor returns the notices that name a service, newest first.
func (c *Content) NoticesFor(service string) []*Notice { return c.byService[service] }

// Maintenance returns a service's maintenance windows by their start. They may overlap.
func (c *Content) Maintenance(service string) []measured.Span {
	var spans []measured.Span
	for _, n := range slices.Backward(c.NoticesFor(service)) {
		if n.Kind == Maintenance {
			spans = append(spans, measured.Span{From: n.From, To: n.To})
		}
	}
	return spans
}

// readNotice fills in n. It returns nil if all the services named have opted out.
func (l *loader) readNotice(front input.Value, n *Notice, heading string) *Notice {
	s := front.Section("title", "kind", "services", "from", "to")
	if n.Title = heading; heading == "" || s.Get("title").Given() {
		input.Read(s.Needs("title", "Database upgrade"), &n.Title, l.plainText)
	}
	input.Read(s.Needs("kind", Maintenance), &n.Kind, input.OneOf(Maintenance, Note, Correction))
	services, to := s.Get("services"), s.Get("to")
	if n.Kind == Maintenance {
		to = s.Needs("to", "2027-01-31 04:00 +01:00")
		if len(services.Items()) == 0 {
			services.Fail("list their ids, like services: [acme]", "maintenance must name the services that it covers")
		}
	}
	input.Read(s.Needs("from", "2027-01-31 02:00 +01:00"), &n.From, Moment)
	if input.Read(to, &n.To, Moment) && !n.To.After(n.From) {
		to.Fail(`write a time after "from"`, "the notice does not end after it starts")
	}
	input.ReadList(services, &n.Services, l.serviceID)
	named := len(n.Services)
	n.Services = slices.DeleteFunc(n.Services, func(id string) bool { return l.optedOut[id] })
	slices.Sort(n.Services)
	n.Services = slices.Compact(n.Services)
	if named > 0 && len(n.Services) == 0 {
		return nil
	}
	return n
}

func (l *loader) serviceID(s string) (string, error) {
	id := strings.ToLower(strings.TrimSpace(s))
	if l.services[id] != nil {
		return id, nil
	}
	hint := "use an id from the catalog; if the service is gone, remove it here too"
	if near := input.Closest(id, slices.Sorted(maps.Keys(l.services))); near != "" {
		hint = fmt.Sprintf("did you mean %q?", near)
	}
	return "", input.Bad(hint, "there is no service %q", s)
}

// maintenanceSQL writes the maintenance windows as rows of a VALUES list. Ids need no escaping.
func maintenanceSQL(notices []*document) string {
	var rows []string
	for _, d := range notices {
		for _, id := range d.notice.Services {
			if n := d.notice; n.Kind == Maintenance {
				rows = append(rows, fmt.Sprintf("('%s', %d, %d)", id, n.From.Unix(), n.To.Unix()))
			}
		}
	}
	return cmp.Or(strings.Join(rows, ",\n    "), "('', 0, 0)")
}
