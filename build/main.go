// Command build turns a workspace's logs and Markdown into a static site.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"plumbline/internal/builder"
	"plumbline/internal/cli"
	"plumbline/internal/prose"
)

type grammar struct {
	cli.Flags
	Build buildCmd `cmd:"" default:"withargs" help:"Build the site (the default command): [--out DIR] [--now RFC3339] [--watch] [--serve ADDR]"`
	Check checkCmd `cmd:"" help:"Check the catalog, content and templates, and write no site."`
	Init  initCmd  `cmd:"" help:"Write a new workspace that checks one URL."`
}

type buildCmd struct {
	Out     string  `default:"public" placeholder:"DIR" help:"Where to write the site, relative to the workspace (default: public)."`
	Now     moment  `placeholder:"RFC3339" help:"Build the site as of this moment, such as 2027-01-02T15:04:05Z."`
	Watch   bool    `help:"Keep running, and rebuild whenever the workspace or the clock calls for it."`
	Serve   string  `placeholder:"ADDR" help:"Watch, and preview the site with live reload at this address, such as :8080 (loopback)."`
	Publish *string `enum:"auto,now,never" placeholder:"WHEN" help:"When to run the catalog's publish command: auto, now or never (default: auto, but never with --now, or with --serve alone)."`
	Quiet   bool    `short:"q" help:"Report only what goes wrong."`
	cli.Health
}

// moment is a time as a notice may have it.
type moment struct{ time.Time }

func (m *moment) UnmarshalText(text []byte) (err error) {
	m.Time, err = prose.Moment(string(text))
	return err
}

func (c *buildCmd) Run(ctx context.Context, workspace cli.Workspace) error {
	once := !c.Watch && c.Serve == ""
	if once && c.HealthAddr != "" {
		return errors.New("--health needs --watch")
	}
	b, err := builder.New(builder.Options{
		Workspace: string(workspace), Out: c.Out, Now: c.Now.Time, Publish: c.publishing(), Quiet: c.Quiet, Log: os.Stderr,
	})
	if err != nil {
		return err
	}
	if once {
		return b.Once(ctx)
	}
	if err := c.ServeHealth(ctx, b.Health); err != nil {
		return err
	}
	if c.Serve != "" {
		if err := b.Preview(ctx, c.Serve); err != nil {
			return err
		}
	}
	b.Watch(ctx)
	return nil
}

// publishing keeps a look at the past, or at a draft, from replacing the live site.
func (c *buildCmd) publishing() builder.Publishing {
	switch {
	case c.Publish != nil:
		return builder.Publishing(*c.Publish)
	case !c.Now.IsZero(), c.Serve != "" && !c.Watch:
		return builder.PublishNever
	}
	return builder.PublishAuto
}

type checkCmd struct {
	Data bool `help:"Also decode every file in data/, and name those that are damaged."`
}

func (c *checkCmd) Run(ctx context.Context, workspace cli.Workspace) error {
	b, err := builder.New(builder.Options{Workspace: string(workspace), Out: "public", Log: os.Stderr})
	if err != nil {
		return err
	}
	summary := b.Summary()
	if c.Data {
		if err := b.Verify(ctx); err != nil {
			return err
		}
		summary += "; all data is sound"
	}
	fmt.Println("ok:", summary)
	return nil
}

func main() {
	cli.Main("plumbline-build", "Turn a workspace's logs and Markdown into a static site.", &grammar{})
}
