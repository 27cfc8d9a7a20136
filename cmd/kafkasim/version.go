package main

import (
	"fmt"
	"regexp"
	"runtime"
	"runtime/debug"

	"github.com/kafkasim/kafkasim/model"
)

// version is what --version prints after "kafkasim version".
func version() string {
	info, _ := debug.ReadBuildInfo()
	return fmt.Sprintf("%s, engine %d (%s, %s/%s)", describeCommit(info), model.EngineVersion, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// pseudoVersion matches the version that Go gives to a module's commit that has no tag.
var pseudoVersion = regexp.MustCompile(`\d{14}-([0-9a-f]{12})$`)

// describeCommit names the source of a build, from what the go command recorded in the binary.
func describeCommit(info *debug.BuildInfo) string {
	const unknown = "from an unknown commit"
	if info == nil {
		return unknown
	}
	recorded := map[string]string{}
	for _, setting := range info.Settings {
		recorded[setting.Key] = setting.Value
	}
	commit, module := recorded["vcs.revision"], info.Main.Version
	switch untagged := pseudoVersion.FindStringSubmatch(module); {
	case commit != "" && recorded["vcs.modified"] == "true":
		return "from commit " + commit + " with uncommitted changes"
	case commit != "":
		return "from commit " + commit
	case untagged != nil:
		return "from commit " + untagged[1]
	case module != "" && module != "(devel)":
		return module + ", " + unknown
	}
	return unknown
}
