// Package harness drives the real doorbuster binary from outside, as an operator
// and a client would. It imports nothing of the product, so the product cannot
// agree with it by sharing a mistake, and it does not depend on package testing,
// so programs can use it too.
package harness

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
)

const mainPackage = "github.com/doorbuster/doorbuster/cmd/doorbuster"

// Binary is the path of a doorbuster executable.
type Binary string

// Env holds settings, by the names of their environment variables.
type Env map[string]string

// Build compiles doorbuster into dir, with the race detector if the calling
// program has it. The working directory must be inside the module.
func Build(ctx context.Context, dir string, flags ...string) (Binary, error) {
	return BuildPackage(ctx, dir, mainPackage, flags...)
}

// BuildPackage is Build for another program that serves as doorbuster does.
func BuildPackage(ctx context.Context, dir, importPath string, flags ...string) (Binary, error) {
	return BuildFrom(ctx, ".", dir, importPath, flags...)
}

// BuildFrom is BuildPackage for the module that holds the folder source.
func BuildFrom(ctx context.Context, source, dir, importPath string, flags ...string) (Binary, error) {
	path := filepath.Join(dir, filepath.Base(importPath))
	args := append([]string{"build", "-C", source, "-ldflags=-s", "-o", path, fmt.Sprint("-race=", hasRaceDetector())}, flags...)
	if output, err := exec.CommandContext(ctx, "go", append(args, importPath)...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	return Binary(path), nil
}

// WatchSource keeps go test from repeating a cached result after the product has changed. It cannot see
// what Build reads, but it does watch the folders that a running test lists. So a test, and not TestMain,
// must call this with the module's root.
func WatchSource(root string) {
	_ = filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{".git", ".doorbuster", "node_modules"}, entry.Name()) {
			return fs.SkipDir
		}
		return nil
	})
}

func hasRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// Run runs a command to its end. A non-zero exit code is not an error.
func (b Binary) Run(ctx context.Context, env Env, args ...string) (*Process, error) {
	process, err := b.Start(env, args...)
	if err != nil {
		return nil, err
	}
	if err := process.Wait(ctx); err != nil {
		process.Kill()
		return nil, err
	}
	return process, nil
}

// Migrate brings a database up to date.
func (b Binary) Migrate(ctx context.Context, databaseURL string) error {
	process, err := b.Run(ctx, Env{"DATABASE_URL": databaseURL}, "migrate")
	if err == nil && process.ExitCode() != 0 {
		err = fmt.Errorf("migrate: %s", &process.Stderr)
	}
	return err
}

// Environ adds the settings to the environment. It leaves out the
// caller's own settings, which may name a real database.
func (e Env) Environ() []string {
	environ := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "DATABASE_URL" || name == "REDIS_URL" || strings.HasPrefix(name, "DOORBUSTER_") || strings.HasPrefix(name, "OTEL_")
	})
	// By default the race detector adds a second to every exit.
	environ = append(environ, "GORACE=atexit_sleep_ms=0")
	for name, value := range e {
		environ = append(environ, name+"="+value)
	}
	return environ
}
