// Package released builds programs against the released library, so that tests can
// compare it with the working tree and run the two side by side. Its source is a
// committed archive, which a shallow clone has too.
package released

import (
	"archive/zip"
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

//go:generate ./archive.sh
//go:embed testdata/release.zip
var archive []byte

// Version is a version of the library.
type Version string

// The versions that [Build] can link.
const (
	Release     Version = "release"
	WorkingTree Version = "tree"
)

// Build compiles the main package in the directory source against a version of the
// library, and returns the program's path. It writes only under scratch. The
// package may import the library's public packages and its dependencies.
func Build(version Version, source, scratch string) (string, error) {
	name := filepath.Base(source)
	program := filepath.Join(scratch, name+"-"+string(version))
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	if version == Release {
		module := filepath.Join(scratch, name+"-module")
		copied := filepath.Join(module, name)
		if err := errors.Join(extract(module), os.CopyFS(copied, os.DirFS(source))); err != nil {
			return "", err
		}
		source = copied
	}
	// Without debugging information, linking takes half the time.
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-o", program, ".")
	build.Dir, build.Env = source, append(os.Environ(), "GOWORK=off")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s against the %s: %w\n%s", name, version, err, output)
	}
	return program, nil
}

// extract writes the release as a module. It gets the working tree's go.mod, so
// that its dependencies are already downloaded and compiled.
func extract(module string) error {
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return err
	}
	if err := os.CopyFS(module, files); err != nil {
		return err
	}
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return err
	}
	root := filepath.Dir(strings.TrimSpace(string(goMod)))
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(module, name), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}
