//go:build linux

// Package jvm fetches releases of Apache Kafka, builds the programs of the harness
// against them, and runs those as child processes.
package jvm

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed harness
var harness embed.FS

// edition returns the Scala version of a release's broker, and the folder of the sources that suit its clients.
func edition(version string) (scala, sources string) {
	if strings.HasPrefix(version, "0.") {
		return "2.12", "legacy"
	}
	return "2.13", "current"
}

// Kafka is one release, ready to run.
type Kafka struct {
	Version   string // such as 4.3.2
	build     string // the folder of what was built from the harness
	classpath string
}

// Install makes a release ready under cache, and reuses what is there.
func Install(ctx context.Context, cache, version string) (*Kafka, error) {
	if err := checkTools(); err != nil {
		return nil, err
	}
	home := filepath.Join(cache, version)
	k := &Kafka{Version: version, build: filepath.Join(home, "harness-"+harnessDigest())}
	scala, sources := edition(version)
	lib := filepath.Join(home, "lib")
	if err := once(lib, func(dir string) error { return fetch(ctx, dir, version, scala) }); err != nil {
		return nil, fmt.Errorf("fetching Kafka %s: %w", version, err)
	}
	jars, err := filepath.Glob(filepath.Join(lib, "*.jar"))
	if err != nil {
		return nil, err
	}
	jars = slices.DeleteFunc(jars, func(jar string) bool { // rivals of the pom's logger
		return strings.HasPrefix(filepath.Base(jar), "slf4j-log4j") || strings.HasPrefix(filepath.Base(jar), "slf4j-reload4j")
	})
	if err := once(k.build, func(dir string) error { return compile(ctx, dir, sources, strings.Join(jars, ":")) }); err != nil {
		return nil, fmt.Errorf("building the harness for Kafka %s: %w", version, err)
	}
	k.classpath = strings.Join(append(jars, filepath.Join(k.build, "harness.jar")), ":")
	return k, nil
}

func checkTools() error {
	const jdk = "a JDK, 17 or later (Debian: openjdk-17-jdk-headless)"
	for _, tool := range []struct{ name, install string }{
		{"java", jdk}, {"javac", jdk}, {"jar", jdk}, {"mvn", "Maven (Debian: maven)"}, {"cc", "a C compiler (Debian: gcc)"},
	} {
		if _, err := exec.LookPath(tool.name); err != nil {
			return fmt.Errorf("%s is not on the PATH; install %s", tool.name, tool.install)
		}
	}
	return nil
}

func harnessFiles(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		matches, _ := fs.Glob(harness, "harness/"+pattern) // embedded, so it cannot fail
		names = append(names, matches...)
	}
	return names
}

func harnessDigest() string {
	sum := sha256.New()
	for _, name := range harnessFiles("*", "*/*") {
		data, _ := harness.ReadFile(name) // a folder adds nothing
		sum.Write(data)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:6])
}

// once makes a folder that does not exist yet, whole or not at all. It starts with the harness in it.
func once(dir string, fill func(dir string) error) error {
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	partial := dir + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return err
	}
	if err := os.CopyFS(partial, harness); err != nil {
		return err
	}
	if err := fill(partial); err != nil {
		return err
	}
	return os.Rename(partial, dir)
}

func fetch(ctx context.Context, dir, version, scala string) error {
	return run(ctx, dir, "mvn", "--batch-mode", "--quiet", "--file", "harness/pom.xml", "-Dkafka.version="+version, "-Dscala.version="+scala,
		"org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory="+dir)
}

func compile(ctx context.Context, dir, folder, classpath string) error {
	sources := harnessFiles("*.java", folder+"/*.java")
	for _, command := range [][]string{
		append([]string{"javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-nowarn", "-cp", classpath, "-d", "classes"}, sources...),
		{"jar", "--create", "--file", "harness.jar", "-C", "classes", ".", "-C", "harness/" + folder, "."},
		{"cc", "-shared", "-fPIC", "-O2", "-o", "fsyncs.so", "harness/fsyncs.c", "-ldl"},
	} {
		if err := run(ctx, dir, command...); err != nil {
			return err
		}
	}
	return nil
}

func run(ctx context.Context, dir string, command ...string) error {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command[0], err, out)
	}
	return nil
}
