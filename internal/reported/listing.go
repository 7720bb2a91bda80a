package reported

import (
	"cmp"
	"slices"
	"strings"

	"plumbline/internal/feed/format"
)

// listing is what one of a feed's addresses lists, as its readings are played back.
type listing struct {
	Time       int64 // of the reading; zero before the first, and after a hole in the chain
	Head       *Item
	Items      map[key]*Item
	Components []string // ids, in the vendor's order
}

// apply plays back a reading. It returns the things that are new or changed and
// those no longer listed, or false if the reading or one that it builds on is not whole.
func (l *listing) apply(rows []Item) (changed, dropped []*Item, ok bool) {
	head := &rows[0]
	if !hasAllRows(rows) || head.Previous != 0 && head.Previous != l.Time {
		l.Time = 0
		return nil, nil, false
	}
	before := l.Items
	if l.Time, l.Head = head.Time, head; head.Previous == 0 {
		l.Items, l.Components = make(map[key]*Item, len(rows)), nil
	}
	for i := 1; i < len(rows); i++ {
		item, k := &rows[i], rows[i].key()
		old := before[k]
		if !item.Listed {
			if delete(l.Items, k); old != nil {
				dropped = append(dropped, old)
			}
			continue
		}
		if item.Kind == KindComponent && l.Items[k] == nil && (head.Previous == 0 || !slices.Contains(l.Components, item.ID)) {
			l.Components = append(l.Components, item.ID)
		}
		if l.Items[k] = item; old == nil || !old.saysTheSame(*item) {
			changed = append(changed, item)
		}
	}
	if head.Previous == 0 {
		for k, old := range before {
			if l.Items[k] == nil {
				dropped = append(dropped, old)
			}
		}
	}
	return changed, dropped, true
}

func (i *Item) saysTheSame(j Item) bool {
	j.Time, j.Seq = i.Time, i.Seq
	return *i == j
}

func (l *listing) format() *format.Format { return format.Named(l.Head.Format) }

// verdict is what one reading comes to.
type verdict struct {
	Level   Level
	Basis   Basis
	Words   string
	Missing []string // chosen components that it does not list
	Quiet   bool     // no open incident and no running maintenance, timed ones apart
	Timed   []*Item  // maintenances that run by the clock
}

// judge takes the level from the chosen components, if any, and otherwise as the format has it.
func (l *listing) judge(chosen []string, events []*Item) verdict {
	f := l.format()
	v := verdict{Level: LevelUnknown, Quiet: true}
	var worst *Item // of the open incidents
	running := false
	for _, e := range events {
		switch {
		case e.Phase == format.Timed:
			v.Timed = append(v.Timed, e)
		case e.Phase != format.Open:
		case e.Kind == KindMaintenance:
			v.Quiet, running = false, true
		case worst == nil || worse(impact(f, e), impact(f, worst)):
			v.Quiet, worst = false, e
		}
	}
	switch {
	case len(chosen) > 0:
		l.judgeChosen(&v, chosen)
	case f.Source == format.FromStatus, f.Source == format.FromBoth:
		v.Basis, v.Level, v.Words = BasisOverall, f.Level(l.Head.Code), l.Head.Words
		if f.Source == format.FromBoth && worst != nil && v.Level == LevelDegraded {
			v.Level = format.Worst(v.Level, impact(f, worst))
		}
	case f.Source == format.FromIncidents:
		if v.Basis, v.Level = BasisIncidents, LevelOperational; worst != nil {
			v.Level, v.Words = impact(f, worst), worst.Name
		} else if running {
			v.Level = LevelMaintenance
		}
		for _, c := range l.listed() {
			if level := f.Level(c.Code); c.Code != "" && worse(level, v.Level) {
				v.Basis, v.Level, v.Words = BasisComponents, level, c.Words
			}
		}
	}
	return v
}

// impact never lets an open incident pass for an all-clear.
func impact(f *format.Format, incident *Item) Level {
	if level := f.Impact(incident.Code); level != LevelOperational {
		return level
	}
	return LevelDegraded
}

func worse(a, b Level) bool { return format.Worst(a, b) != b }

func (l *listing) judgeChosen(v *verdict, chosen []string) {
	v.Basis = BasisComponents
	f, components := l.format(), l.listed()
	var worst *Item
	for _, choice := range chosen {
		found := false
		for _, c := range components {
			// A group with no status of its own stands for its members.
			if group := l.Items[key{Kind: KindComponent, ID: c.Parent}]; !c.isNamed(choice) && (group == nil || group.Code != "" || !group.isNamed(choice)) {
				continue
			}
			if found = true; c.Code != "" && (worst == nil || worse(f.Level(c.Code), f.Level(worst.Code))) {
				worst = c
			}
		}
		if !found {
			v.Missing = append(v.Missing, choice)
		}
	}
	if worst != nil && v.Missing == nil {
		v.Level, v.Words = f.Level(worst.Code), worst.Words
	}
}

func (i *Item) isNamed(choice string) bool {
	return i.ID == choice || strings.EqualFold(strings.TrimSpace(i.Name), choice)
}

// listed returns the components.
func (l *listing) listed() []*Item {
	components := make([]*Item, 0, len(l.Components))
	for _, id := range l.Components {
		if c := l.Items[key{Kind: KindComponent, ID: id}]; c != nil {
			components = append(components, c)
		}
	}
	return components
}

// describe lists the components for a report.
func (l *listing) describe(chosen []string) []Component {
	f, items := l.format(), l.listed()
	groups := map[string]bool{}
	for _, c := range items {
		groups[c.Parent] = true
	}
	components := make([]Component, len(items))
	for i, c := range items {
		components[i] = Component{
			ID: c.ID, Name: cmp.Or(c.Name, c.ID), Group: c.Parent, IsGroup: groups[c.ID],
			Chosen: slices.ContainsFunc(chosen, c.isNamed), Level: f.Level(c.Code), Words: c.Words,
		}
		if group := l.Items[key{Kind: KindComponent, ID: c.Parent}]; group != nil {
			components[i].Group = group.Name
		}
	}
	return components
}
