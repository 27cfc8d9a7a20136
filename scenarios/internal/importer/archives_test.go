package importer

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/kafkasim/kafkasim/model"
)

var update = flag.Bool("update", false, "rewrite the file called want in each archive of testdata")

const (
	wantFile = "want"
	// quoted follows the name of a file that is written as a Go string, because it has control characters.
	quoted = " (quoted)"
)

// header is the YAML before the first file of an archive.
type header struct {
	// Import names the files to pass. The archive's other files only lie beside them.
	Import []string
	Env    map[string]string
	// Defaults names settings, as "OWNER NAME", to show even if they have their default.
	Defaults []string

	Set, Topics []string
	Client      model.Client
	Cluster     string
	Racks       int
}

type archiveCase struct {
	header
	archive *txtar.Archive
	files   map[string]string
	want    *txtar.File
}

func archives(t testing.TB) []string {
	t.Helper()
	paths, err := filepath.Glob("testdata/*/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return paths
}

func readCase(t testing.TB, path string) archiveCase {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	c := archiveCase{archive: txtar.Parse(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))), files: map[string]string{}}
	decoder := yaml.NewDecoder(bytes.NewReader(c.archive.Comment))
	decoder.KnownFields(true)
	require.NoError(t, decoder.Decode(&c.header), path)
	for i, file := range c.archive.Files {
		switch name, isQuoted := strings.CutSuffix(file.Name, quoted); {
		case name == wantFile:
			c.want = &c.archive.Files[i]
		case isQuoted:
			c.files[name], err = strconv.Unquote(strings.TrimSpace(string(file.Data)))
			require.NoError(t, err, path)
		default:
			c.files[name] = string(file.Data)
		}
	}
	require.NotNil(t, c.want, "%s has no file called %s", path, wantFile)
	return c
}

// TestArchives imports the files of each archive, and compares the outcome with the archive's
// file called want. To add a case, write an archive with an empty want, run the test with
// -update, and read what it wrote.
func TestArchives(t *testing.T) {
	for _, path := range archives(t) {
		t.Run(filepath.Base(filepath.Dir(path))+"/"+strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			path, err := filepath.Abs(path) // importFiles changes the directory
			require.NoError(t, err)
			c := readCase(t, path)
			got := c.outcome(t)
			if *update {
				c.want.Data = []byte(got)
				require.NoError(t, os.WriteFile(path, txtar.Format(c.archive), 0o600))
			}
			assert.Equal(t, string(c.want.Data), got, "to rewrite it: go test ./scenarios/internal/importer -run TestArchives -update")
		})
	}
}

// outcome returns the error of an import, or else its settings and everything that it tells the user.
// It leaves out most defaults, so that a new setting in the model does not change every archive.
func (c archiveCase) outcome(t *testing.T) string {
	t.Helper()
	d, err := importFiles(t, c.files, c.Import, Options{
		Set: c.Set, Topics: c.Topics, Client: c.Client, Cluster: c.Cluster, Racks: c.Racks, LookupEnv: environment(c.Env),
	})
	if err != nil {
		return fmt.Sprintln("error:", err)
	}
	values, _ := effective(d)
	for _, key := range c.Defaults {
		require.Contains(t, values, key, "the header's defaults name no setting")
	}
	var out strings.Builder
	for _, s := range d.Settings {
		if !strings.HasPrefix(s.Source.String(), "default of ") || slices.Contains(c.Defaults, keyOf(s)) {
			fmt.Fprintln(&out, keyOf(s), "=", s.Value, "@", s.Source)
		}
	}
	for _, warning := range d.Warnings {
		fmt.Fprintln(&out, "warning:", warning)
	}
	for _, note := range d.Notes {
		fmt.Fprintln(&out, "note:", note)
	}
	for _, assumption := range d.Assumptions {
		fmt.Fprintln(&out, "assumed:", assumption.Text)
	}
	if len(d.NotModelled) > 0 {
		fmt.Fprintln(&out, "not modelled:", strings.Join(d.NotModelled, ", "))
	}
	for _, part := range d.LeftOut {
		fmt.Fprintln(&out, "left out:", part)
	}
	return out.String()
}
