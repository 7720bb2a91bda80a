package config_test

import (
	"fmt"
	"strings"
	"testing"

	"plumbline/internal/config"
)

// one is a catalog whose third line has a service with these keys.
func one(keys string) string { return head + "services: [{id: a, " + keys + "}]" }

func TestEachMistakeNamesItsLineAndARemedy(t *testing.T) {
	const url = "url: https://a.example/, "
	bomb := head + "x-0: &a0 [a, a, a, a, a, a, a, a, a, a]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("x-%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 10))
	}
	for _, c := range []struct{ text, problem, hint string }{
		{"", `:1: "contact" is missing from bot`, "contact: bots@example.org"},
		{"- a", ":1: a section with keys", "key: value"},
		{head + "probe:\n\tinterval: 5", ":4: this line is indented with a tab", "spaces"},
		{head + "probe:\n\u00a0\u00a0interval: 5", ":4: ", "space"},
		{head + "probe:\n  interval:\u00a05\n  confirm: 1", ":4: this line has a no-break space", "ordinary space"},
		{"```yaml\n" + head, ":1: this line is a Markdown fence", "remove"},
		{head + "probe:\n  interval:5", ":3: probe: a section", "a space after each colon"},
		{head + "services:\n- name: A: B", ":4: not valid YAML", "put quotes"},
		{head + "# caf\xe9", ":3: this line is not UTF-8", "save the file as UTF-8"},
		{head + "---\nservices: []", ":3: a second YAML document", "remove"},
		{head + "x-a: " + strings.Repeat("[", 100_000), ":3: the file is nested more than 32", "brackets"},
		{head + "x-a: &a [*a]", ":3: the alias *a is inside its own anchor", "write the value out"},
		{head + "probe: *none", ":3: ", "define an &anchor"},
		{bomb, ":9: with its aliases expanded", "fewer aliases"},
		{head + "defaults: &d {interval: 5}", `:3: unknown key "defaults"`, `"x-defaults"`},
		{head + "probe: {intervall: 5}", `:3: unknown key "intervall"`, `did you mean "interval"?`},
		{head + "probe: {Interval: 5}", `:3: unknown key "Interval"`, `did you mean "interval"?`},
		{head + "bot: {}", `:3: the key "bot" is already on line 2`, "keep one"},
		{head + "probe: {interval: 1500ms}", ":3: interval: \"1500ms\" is not a whole number of seconds", "write 2s"},
		{head + "probe: {interval: soon}", "not a length of time", "30s"},
		{head + "probe: {timeout: 5000}", "out of range", "a bare number is seconds"},
		{head + "probe: {confirm: 0}", "confirm:", "from 1 to 100"},
		{head + "probe: {max_body: 1GB}", "max_body:", "64KiB"},
		{head + "probe: {control: 'http://10.0.0.1/'}", "not a public address", "network.allow"},
		{head + "probe: {evidence: {public_key: AGE-SECRET-KEY-1XYZ}}", "this is a secret key", "age-keygen -y"},
		{head + "network: {host_rate: 2}", "not a rate", "2/5s"},
		{head + "network: {allow: 10.0.0.1/8}", "could be an address or a range", "10.0.0.0/8 for the range"},
		{head + "network:\n  opted_out: a.example, b.example", ":4: opted_out:", "[a.example, b.example]"},
		{head + "feeds: {region: mian}", `no region "mian"`, `"main"`},
		{head + "regions: {id: eu, since: 01/02/2027}", "not a clear date", "year-month-day"},
		{head + "regions: {id: eu, ipv4: '2001:db8::1'}", "other address family", "ipv6"},
		{head + "publish: {command: rsync -a public host}", "no shell", "[rsync, -a, public, host]"},
		{head + "publish: {command: [x], change_interval: 1h}", "longer than the publish interval", "5m or less"},
		{"site:\n  accent: #123456", ":2: accent: there is no value", "needs quotes"},
		{"site: {logo: ../plumbline.yaml}", "not a file under site/static/", "logo.svg"},
		{"bot: {name: Bot2}", "robots.txt", "only letters"},
		{"bot: {name: Mozilla}", "imitates a browser", "your own"},
		{"bot: {contact: nobody}", "not an e-mail address", "contact page"},
		{head + "services:\n- {id: a, url: a.example}\n- {id: a, url: b.example}", `:5: id: "a" is already used on line 4`, "its own id"},
		{head + "services: {id: ../Acme Inc.}", "not a valid id", `"acme-inc"`},
		{head + "services: {id: Acme}", "not a valid id", `"acme"`},
		{head + "services: {id: index.html}", "not a valid id", `"index-html"`},
		{one("name: A"), `"url" is missing`, `"feed"`},
		{one(url + "checks: b.example"), "url: a service can have this only", `"checks"`},
		{one("checks: [a.example, b.example]"), `"id" is missing`, "id: api"},
		{one("url: 'a.example:8080'"), "a port but no scheme", "tcp://"},
		{one("url: 'https:/a.example'"), "no host", "two slashes"},
		{one("url: 'https://me:secret@a.example'"), "user name or password", "no login"},
		{one("url: 'http://127.1/'"), "four plain decimal numbers", "like https://"},
		{one("url: 'http://127.0.0.1/'"), "not a public address", "network.allow"},
		{one("url: 'tcp://a.example:587'"), "mail port", "another port"},
		{one("url: 'tcp://a.example:1', expect: {status: 200}"), "only connects", "remove it"},
		{one("url: status.example.org"), "our own site", "own: true"},
		{one(url + "method: POST"), "not supported", "GET or HEAD"},
		{one(url + "method: HEAD, expect: {contains: ok}"), "no text to search", "use GET"},
		{one(url + "expect: {contains: !error x}"), "takes !error for a tag", "quotes"},
		{one(url + "expect: {slow: 500}"), "longer than the timeout", "500ms"},
		{one(url + "headers: {cookie: secret}"), "cookies are never sent", "remove"},
		{one(url + "headers: {Authorization: secret}"), "credentials are never sent", "remove"},
		{one(url + "headers: {user-agent: x}"), "the one User-Agent", "remove"},
		{one(url + `headers: {X-A: "a\r\nB: c"}`), "control character", "one line"},
		{one(url+"regions: eu") + "\nregions: [eu, us]", "run from 1 of the 2 regions", "min_regions"},
		{one("feed: {url: f.example, history: g.example}"), "not on the feed's host", "f.example"},
		{one("feed: {url: f.example, reviewed: true}"), "who read the terms", "{by: ops"},
		{
			one("checks: [{id: a, url: a.example/a, interval: 15}, {id: b, url: A.example./b, interval: 20}]"),
			":3: a.example:443 would get 1 × 60s/15s + 1 × 60s/20s = 7 visits a minute from region main, but probe.target_gap of 10s allows 6", "20s or more",
		},
		{
			one("checks: [{id: a, url: a.example}, {id: b, url: 'http://a.example'}]") + "\nnetwork: {host_rate: 1/m}",
			"a.example would get 2 × 60s/60s = 2 visits a minute from region main, but network.host_rate of 1/60s allows 1", "2m or more",
		},
		{
			one("feed: {url: f.example, reviewed: {by: ops, date: 2027-01-01, host: f.example}}") + "\nfeeds: {interval: 2}",
			"f.example would get 1 × 60s/2s = 30 fetches a minute, but network.host_rate of 2/5s allows 24", "3s or more",
		},
	} {
		_, err := config.Parse([]byte(c.text))
		_, after, found := strings.Cut(fmt.Sprint(err), c.problem)
		lines := append(strings.Split(after, "\n"), "")
		if !found || !strings.Contains(lines[1], c.hint) || strings.Contains(err.Error(), "me:secret") || strings.Contains(err.Error(), "1XYZ") {
			t.Errorf("%.200q\ngot  %v\nwant %s, with the hint %s", c.text, err, c.problem, c.hint)
		}
	}
}

func TestAllMistakesComeAtOnceInOrder(t *testing.T) {
	_, err := config.Parse([]byte(head + `services:
  - {id: a, url: a.example, "\e[2J": 1}
probe: {confirm: some}
`))
	want := `plumbline.yaml:4: unknown key "\x1b[2J"
  hint: use one of: id, name, group, own, checks, feed, url, method, headers, expect, interval, timeout, regions
plumbline.yaml:5: confirm: "some" cannot be used
  hint: write a whole number from 1 to 100`
	if fmt.Sprint(err) != want {
		t.Errorf("got\n%v", err)
	}
}

func TestAMisspeltKeyIsOneMistake(t *testing.T) {
	_, err := config.Parse([]byte(one("ulr: a.example")))
	if want := "plumbline.yaml:3: unknown key \"ulr\"\n  hint: did you mean \"url\"?"; fmt.Sprint(err) != want {
		t.Errorf("got\n%v", err)
	}
}
