package repo

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var root = os.DirFS("../..")

// readAll returns the text of every file with the extension, by path.
func readAll(t *testing.T, extension string) map[string]string {
	t.Helper()
	files := make(map[string]string)
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "testdata", "node_modules"}, entry.Name()):
			return fs.SkipDir
		case path.Ext(name) != extension:
			return nil
		}
		text, err := fs.ReadFile(root, name)
		files[name] = strings.ReplaceAll(string(text), "\r\n", "\n")
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d %s files: %v", len(files), extension, err)
	}
	return files
}

var (
	goBlock     = regexp.MustCompile("(?ms)^ *```go\n(.*?)^ *```$")
	anyCode     = regexp.MustCompile("(?s)```.*?```|`[^`]*`")
	indentation = regexp.MustCompile(`(?m)^[ \t]+`)
	link        = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func unindent(code string) string { return "\n" + indentation.ReplaceAllString(code, "") }

func TestEverySnippetIsCompiledCode(t *testing.T) {
	var sources []string
	for _, source := range readAll(t, ".go") {
		sources = append(sources, unindent(source))
	}
	for page, text := range readAll(t, ".md") {
		for _, block := range goBlock.FindAllStringSubmatch(text, -1) {
			snippet := unindent(block[1])
			if !slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(source, snippet) }) {
				t.Errorf("%s has a snippet that is in no Go file:\n%s", page, block[1])
			}
		}
	}
}

func TestREADMEExampleIsTheHelloProgram(t *testing.T) {
	files := []string{"examples/hello/ids/ids.go", "examples/hello/main.go"}
	blocks := goBlock.FindAllStringSubmatch(readAll(t, ".md")["README.md"], len(files))
	sources := readAll(t, ".go")
	for i, file := range files {
		if i >= len(blocks) || !strings.Contains(unindent(sources[file]), unindent(blocks[i][1])) {
			t.Errorf("the README's snippet %d is not in %s, which the installation check runs", i+1, file)
		}
	}
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	pages := readAll(t, ".md")
	for page, text := range pages {
		for _, match := range link.FindAllStringSubmatch(anyCode.ReplaceAllString(text, ""), -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = path.Join(path.Dir(page), match[1])
			}
			if _, err := fs.Stat(root, target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}

func anchors(text string) (all []string) {
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		all = append(all, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return all
}
