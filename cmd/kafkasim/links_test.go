package main

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// TestLinksResolve holds every relative link in the repository's Markdown to a file that exists, and to a heading in it.
func TestLinksResolve(t *testing.T) {
	repository := os.DirFS("../..")
	pages := readPages(t, repository)
	require.NotEmpty(t, pages["README.md"].links)
	for _, broken := range brokenLinks(repository, pages) {
		t.Error(broken)
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	repository := fstest.MapFS{
		"main.go": {},
		"README.md": {Data: []byte("# Top\n[a](docs/a.md#the-min_isr-of-run---json) [b](docs/a.md#twice-1) [c](#top) [d](docs)\n" +
			"[e](https://example.com/gone#x) `[f](code.md)`\n\n| Cell |\n|---|\n| [g](gone.md) ![h](gone.svg) |\n")},
		"docs/a.md": {Data: []byte("## The `min_isr` of [`run --json`](../main.go#L1)?\n## Twice\n## Twice\n```sh\n# comment\n```\n" +
			"[a](/README.md#top) [b](#comment) [c](#twice-2) [d](../README.md#Twice) [e](../../main.go)\n")},
	}
	assert.ElementsMatch(t, []string{
		"README.md links to gone.md: no such file",
		"README.md links to gone.svg: no such file",
		"docs/a.md links to #comment: no such heading",
		"docs/a.md links to #twice-2: no such heading",
		"docs/a.md links to ../README.md#Twice: no such heading",
		"docs/a.md links to ../../main.go: no such file",
	}, brokenLinks(repository, readPages(t, repository)))
}

type markdownPage struct {
	links   []*url.URL
	anchors map[string]bool
}

func brokenLinks(repository fs.FS, pages map[string]markdownPage) (broken []string) {
	for name, page := range pages {
		for _, link := range page.links {
			target := name
			switch {
			case link.Scheme != "" || link.Host != "":
				continue
			case path.IsAbs(link.Path):
				target = path.Join(".", link.Path)
			case link.Path != "":
				target = path.Join(path.Dir(name), link.Path)
			}
			if _, err := fs.Stat(repository, target); err != nil {
				broken = append(broken, fmt.Sprintf("%s links to %s: no such file", name, link))
			} else if linked, isPage := pages[target]; isPage && link.Fragment != "" && !linked.anchors[link.Fragment] {
				broken = append(broken, fmt.Sprintf("%s links to %s: no such heading", name, link))
			}
		}
	}
	return broken
}

func readPages(t *testing.T, repository fs.FS) map[string]markdownPage {
	t.Helper()
	pages := map[string]markdownPage{}
	require.NoError(t, fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case path.Ext(name) != ".md":
			return nil
		}
		source, err := fs.ReadFile(repository, name)
		if err != nil {
			return err
		}
		pages[name], err = parsePage(source)
		return err
	}))
	return pages
}

func parsePage(source []byte) (markdownPage, error) {
	page := markdownPage{anchors: map[string]bool{}}
	addLink := func(destination []byte) (ast.WalkStatus, error) {
		link, err := url.Parse(string(destination))
		page.links = append(page.links, link)
		return ast.WalkContinue, err
	}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	err := ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			return addLink(node.Destination)
		case *ast.Image:
			return addLink(node.Destination)
		case *ast.Heading:
			page.addAnchor(plainText(node, source))
		}
		return ast.WalkContinue, nil
	})
	return page, err
}

var notInAnAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)

// addAnchor names a heading as GitHub does, which differs from goldmark's own ids over underscores and links.
func (p markdownPage) addAnchor(heading string) {
	base := strings.ReplaceAll(notInAnAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	anchor := base
	for n := 1; p.anchors[anchor]; n++ {
		anchor = fmt.Sprintf("%s-%d", base, n)
	}
	p.anchors[anchor] = true
}

func plainText(node ast.Node, source []byte) string {
	if leaf, ok := node.(*ast.Text); ok {
		return string(leaf.Value(source))
	}
	var all strings.Builder
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		all.WriteString(plainText(child, source))
	}
	return all.String()
}
