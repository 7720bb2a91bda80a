# The catalog: what Plumbline watches, and how. As it stands it visits nobody.
# Fill in the site and the contact, add a service at the end, and type "make run".
# Commented settings show their defaults; docs/catalog.md describes every key.

site:
  title: Example Status
  url: http://127.0.0.1:8080/ # where the site is published; may have a path
  # stale_after: 10m          # a state with no newer data becomes unknown

bot:
  name: PlumblineBot          # in the User-Agent, and what robots.txt must name
  contact: bots@example.org   # where owners of the sites we visit can write

# probe:
#   interval: 60s
#   timeout: 10s
#   confirm: 2                # failed rounds, with no pass between, that make an outage

# feeds:
#   interval: 60s

# network:
#   opted_out: []             # hosts that asked us to stay away
#   allow: []                 # private ranges that we may visit

# With no regions there is one, named "main". For example:
# regions:
#   - {id: eu, name: Europe, location: Nuremberg (DE), ipv4: [203.0.113.10]}
#   - {id: us, name: North America}

services:
  # - id: website
  #   name: Our website
  #   own: true
  #   url: https://www.example.org/

  # - id: acme
  #   name: Acme
  #   group: Payments
  #   checks:
  #     - id: api
  #       url: https://api.acme.example/health
  #       expect: {status: [200], contains: ok, slow: 2s}
  #   feed:
  #     url: https://status.acme.example/api/v2/summary.json
  #     # A feed is read only once someone has reviewed its host's terms.
  #     reviewed: {by: ops, date: 2027-01-31, host: status.acme.example}
