package scenarios

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/input"
	"github.com/kafkasim/kafkasim/scenarios/internal/runner"
)

//go:embed catalog/*.yaml
var catalog embed.FS

// CatalogNames returns the name of every scenario in the catalog, sorted.
func CatalogNames() []string {
	files, _ := fs.Glob(catalog, "catalog/*.yaml") // fails only on a malformed pattern
	var names []string
	for _, file := range files {
		names = append(names, strings.TrimSuffix(path.Base(file), ".yaml"))
	}
	slices.Sort(names)
	return names
}

// Catalog describes every scenario in the catalog.
func Catalog() ([]model.CatalogEntry, error) {
	var entries []model.CatalogEntry
	for _, name := range CatalogNames() {
		scenario, err := parseCatalogFile(name)
		if err != nil {
			return nil, err
		}
		entries = append(entries, model.CatalogEntry{
			Name: name, Description: scenario.Description, Variants: runner.VariantNames(scenario),
		})
	}
	return entries, nil
}

// CatalogFile returns the YAML of a scenario in the catalog.
func CatalogFile(name string) ([]byte, error) {
	if !inCatalog(name) {
		return nil, input.Errorf("the catalog has no scenario %q; %s", name, suggestion(name))
	}
	return catalog.ReadFile("catalog/" + name + ".yaml")
}

func inCatalog(name string) bool { return slices.Contains(CatalogNames(), name) }

func parseCatalogFile(name string) (*model.Scenario, error) {
	data, err := CatalogFile(name)
	if err != nil {
		return nil, err
	}
	return model.ParseScenario(name, data)
}

// suggestion names the shortest scenario of the catalog that contains name, or else the most alike, if any is alike.
func suggestion(name string) string {
	const longest = 100 // edit distance takes quadratic time
	name = strings.ToLower(name[:min(len(name), longest)])
	distance := func(known string) int {
		if strings.Contains(known, name) {
			return len(known) - longest
		}
		return levenshtein.ComputeDistance(name, known)
	}
	nearest := slices.MinFunc(CatalogNames(), func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	if distance(nearest) > len(name)/2 {
		return `"kafkasim list" shows the catalog`
	}
	return fmt.Sprintf(`the nearest is %q, and "kafkasim list" shows all`, nearest)
}
