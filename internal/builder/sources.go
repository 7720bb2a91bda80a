package builder

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"plumbline/internal/config"
	"plumbline/internal/output"
	"plumbline/internal/prose"
	"plumbline/site"
)

// sourceNames are the parts of a workspace that people edit.
var sourceNames = []string{config.File, "content", "site"}

// sources are those parts, loaded and found sound.
type sources struct {
	version string
	cat     *config.Catalog
	content *prose.Content
	site    *site.Site
}

func load(workspace, out string) (*sources, error) {
	s := &sources{version: sourceVersion(workspace)}
	var err error
	if s.cat, err = config.Load(workspace); err != nil {
		return nil, err
	}
	if err := apart(workspace, out); err != nil {
		return nil, err
	}
	if s.content, err = prose.Load(workspace, s.cat); err != nil {
		return nil, err
	}
	if s.site, err = site.New(workspace, s.cat, s.content); err != nil {
		return nil, err
	}
	return s, nil
}

// within returns s less the services that a newer catalog no longer has, or s itself if that has them all.
func (s *sources) within(newer *config.Catalog) *sources {
	listed := map[string]bool{}
	for _, svc := range newer.Services {
		listed[svc.ID] = true
	}
	less, cat := *s, *s.cat
	cat.Services = slices.DeleteFunc(slices.Clone(cat.Services), func(svc *config.Service) bool { return !listed[svc.ID] })
	if less.cat = &cat; len(cat.Services) == len(s.cat.Services) {
		return s
	}
	return &less
}

// apart makes sure that a build can neither harm nor publish the workspace's own files.
func apart(workspace, out string) error {
	data := filepath.Join(workspace, "data")
	private := []string{data, filepath.Join(workspace, ".cache")}
	for _, name := range sourceNames {
		private = append(private, filepath.Join(workspace, name))
	}
	if err := output.Apart(out, private...); err != nil {
		return fmt.Errorf("the output folder %w\n  hint: give the site a folder of its own, such as --out public", err)
	}
	// All of site/static is published, and it may itself be a link.
	return output.Apart(filepath.Join(workspace, "site", "static"), data)
}

// sourceVersion changes whenever a source file does.
func sourceVersion(workspace string) string {
	sum := sha256.New()
	for _, name := range sourceNames {
		walk(filepath.Join(workspace, name), func(path string, info fs.FileInfo) bool {
			if !info.IsDir() {
				fmt.Fprintln(sum, path, info.Size(), info.ModTime().UnixNano(), info.Mode())
			}
			return true
		})
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// walk visits path and, where visit says so, what lies below it. Unlike
// filepath.Walk it follows links, though never back to a folder that it is in.
func walk(path string, visit func(string, fs.FileInfo) bool, parents ...fs.FileInfo) {
	info, err := os.Stat(path)
	if err != nil || slices.ContainsFunc(parents, func(p fs.FileInfo) bool { return os.SameFile(p, info) }) {
		return
	}
	if visit(path, info) && info.IsDir() {
		entries, _ := os.ReadDir(path) // whoever reads the folder will report it
		for _, entry := range entries {
			walk(filepath.Join(path, entry.Name()), visit, append(parents, info)...)
		}
	}
}
