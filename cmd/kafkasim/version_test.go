package main

import (
	"fmt"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
)

func TestVersionNamesTheCommit(t *testing.T) {
	const commit = "0123456789abcdef0123456789abcdef01234567"
	cloned := func(modified string) *debug.BuildInfo {
		return &debug.BuildInfo{Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: commit}, {Key: "vcs.modified", Value: modified}}}
	}
	module := func(version string) *debug.BuildInfo { return &debug.BuildInfo{Main: debug.Module{Version: version}} }
	assert.Equal(t, "from commit "+commit, describeCommit(cloned("false")))
	assert.Equal(t, "from commit "+commit+" with uncommitted changes", describeCommit(cloned("true")))
	assert.Equal(t, "from commit 0123456789ab", describeCommit(module("v0.0.0-20270102150405-0123456789ab")))
	assert.Equal(t, "v1.2.0, from an unknown commit", describeCommit(module("v1.2.0")))
	assert.Equal(t, "from an unknown commit", describeCommit(module("(devel)")))
	assert.Equal(t, "from an unknown commit", describeCommit(nil))
}

func TestVersionFlagNamesTheEngine(t *testing.T) {
	var out strings.Builder
	root := rootCommand()
	root.SetOut(&out)
	root.SetArgs([]string{"--version"})
	require.NoError(t, root.Execute())
	assert.Regexp(t, fmt.Sprintf(`^kafkasim version from .*commit.*, engine %d \(go`, model.EngineVersion), out.String())
}
