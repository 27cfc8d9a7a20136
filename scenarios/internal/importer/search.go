package importer

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
	"github.com/kafkasim/kafkasim/scenarios/internal/input"
)

// search turns a command's arguments into the files of one deployment.
type search struct {
	opts  inventory.Options
	dirs  []string
	named []input.ConfigFile // are always taken
	files []input.ConfigFile // the result

	groups         map[string][]*candidate // by directory and family
	entries, bytes int
	variables      map[string]bool // that applications' files refer to
	optional       []string        // Terraform's variable files and Helm's values

	passed, doubted   []string // each a file and the reason
	unusedDirs, links []string
	applications      []string
	loneProfiles      []string // files of a Spring profile that is taken to be active
}

// find returns the files that some arguments stand for.
func find(ctx context.Context, names []string, o Options, opts inventory.Options) (*search, error) {
	s := &search{opts: opts, groups: map[string][]*candidate{}, variables: map[string]bool{}}
	for _, name := range names {
		if info, err := os.Stat(name); err != nil || !info.IsDir() {
			s.named = append(s.named, input.ConfigFile{Name: name})
		} else if !slices.ContainsFunc(s.dirs, func(dir string) bool { return absolute(dir) == absolute(name) }) {
			s.dirs = append(s.dirs, name)
		}
	}
	if s.named = append(s.named, o.configFiles()...); s.dirs == nil {
		s.files = s.named
		return s, nil
	}
	s.opts.ReadFile = s.reader()
	for _, dir := range s.dirs {
		if err := s.walk(ctx, dir); err != nil {
			return nil, err
		}
	}
	s.followModules()
	var units []*unit
	for _, key := range slices.Sorted(maps.Keys(s.groups)) {
		if units = append(units, s.unitsOf(s.groups[key])...); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if err := s.choose(s.withoutIncluded(units), o.BootstrapServer != ""); err != nil {
		return nil, err
	}
	if len(s.files) == 0 && o.BootstrapServer == "" {
		return nil, input.Errorf("no file below %s describes Kafka; want %s%s", strings.Join(s.dirs, ", "), inventory.Formats, listed("It passed over:", s.leftOut()))
	}
	return s, nil
}

func (s *search) isNamed(name string) bool {
	return slices.ContainsFunc(s.named, func(f input.ConfigFile) bool { return absolute(f.Name) == absolute(name) })
}

// reader keeps the files that others include, such as .env, from leading out of the directories through a link.
// It reads a named file only once, since that may be a pipe.
func (s *search) reader() func(string) ([]byte, error) {
	read := map[string][]byte{}
	return func(name string) (data []byte, err error) {
		if s.isNamed(name) {
			if read[name] == nil {
				read[name], err = readDeploymentFile(name)
			}
			return read[name], err
		}
		for _, dir := range s.dirs {
			if below, ok := within(dir, name); ok {
				if data, err = readBelow(dir, below); err == nil {
					break
				}
			}
		}
		if data == nil && err == nil {
			return readDeploymentFile(name)
		}
		return data, err
	}
}
