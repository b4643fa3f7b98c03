package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doorbuster/doorbuster/test/e2e/harness"
)

// releasedCommit is the release that shops upgrade from.
const releasedCommit = "8262d07"

// bothVersions returns one shop twice, to run the release and this checkout. Only the release has migrated it.
func bothVersions(t *testing.T, settings ...harness.Env) (released, current *shop) {
	t.Helper()
	if _, err := runAtRoot("git", "cat-file", "-e", releasedCommit+"^{commit}"); err != nil {
		t.Skipf("upgrades are not tested: this clone lacks the released commit %s (try git fetch --unshallow)", releasedCommit)
	}
	releasedBinary, err := buildRelease()
	require.NoError(t, err)
	current = newUnmigratedShop(t, settings...)
	released = &shop{t: t, env: current.env, binary: releasedBinary}
	released.output("migrate")
	return released, current
}

var buildRelease = sync.OnceValues(func() (harness.Binary, error) {
	source, err := releaseSource()
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(filepath.Dir(string(builtBinary)), "release-")
	if err != nil {
		return "", err
	}
	// third_party/apiframe/README.md says why the module is replaced. Checkouts share the source, so a copy of go.mod is edited.
	if _, err := runAtRoot("sh", "-c", `cp "$1/go.mod" "$1/go.sum" "$2" &&
		go mod edit -replace "github.com/riverqueue/apiframe=$PWD/third_party/apiframe" "$2/go.mod"`, "sh", source, dir); err != nil {
		return "", err
	}
	// It is built as shops run it: no change here could mend a race in it.
	return harness.BuildFrom(context.Background(), source, dir, "./cmd/doorbuster", "-race=false", "-buildvcs=false", "-modfile", filepath.Join(dir, "go.mod"))
})

// releaseSource unpacks the release at the same path every time, because Go's build cache is keyed by path.
var releaseSource = sync.OnceValues(func() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	source := filepath.Join(cache, "doorbuster-release-"+releasedCommit)
	if _, err := os.Stat(source); err == nil {
		return source, nil
	}
	unpacked, err := os.MkdirTemp(cache, "doorbuster-unpacking-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(unpacked)
	if _, err := runAtRoot("sh", "-c", `git archive -o "$2.tar" "$1" && tar -xf "$2.tar" -C "$2" && rm "$2.tar"`,
		"sh", releasedCommit, unpacked); err != nil {
		return "", err
	}
	if err := os.Rename(unpacked, source); err != nil && !os.IsExist(err) { // Another run may have been first.
		return "", err
	}
	return source, nil
})

// runAtRoot runs a program at the top of the checkout.
func runAtRoot(name string, args ...string) (string, error) {
	command := exec.CommandContext(context.Background(), name, args...)
	command.Dir = "../.."
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return string(output), nil
}

// output runs a command that must succeed.
func (s *shop) output(args ...string) string {
	s.t.Helper()
	process := s.run(args...)
	require.Zero(s.t, process.ExitCode(), "%s %v:\n%s%s", s.binary, args, &process.Stdout, &process.Stderr)
	return process.Stdout.String()
}

// assertKept fails on each fact about the release that is not true of this checkout, which may have more.
func assertKept(t *testing.T, released, current []string) {
	t.Helper()
	require.NotEmpty(t, released)
	gone := slices.DeleteFunc(slices.Sorted(slices.Values(released)), func(fact string) bool { return slices.Contains(current, fact) })
	assert.Empty(t, slices.Compact(gone), "the release has these, and they are gone or changed")
}
