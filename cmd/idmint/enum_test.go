package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func readFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func writeFile(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// The other packages test the behaviour of the committed enums, and the linter reads them.
func TestEveryCommittedEnumIsWhatTheCommandWrites(t *testing.T) {
	committed := map[string]string{}
	for _, pattern := range []string{"../../*/*_idmint*.go", "../../*/*/*_idmint*.go", "../../*/*/*/*_idmint*.go"} {
		names, _ := filepath.Glob(pattern)
		for _, name := range names {
			committed[name] = readFile(t, name)
		}
	}
	if len(committed) == 0 {
		t.Fatal("found no enum")
	}
	for name, want := range committed {
		t.Chdir(t.TempDir())
		_, declaration, _ := strings.Cut(want, "\npackage ")
		t.Setenv("GOPACKAGE", strings.Fields(declaration)[0])
		idmint(strings.Fields(strings.Split(want, `"`)[1])[1:]...).wantOutput(t, "")
		if readFile(t, filepath.Base(name)) != want {
			t.Errorf("%s is out of date: run go generate there", name)
		}
	}
}

func TestEnumsWithUnusualNamesCompile(t *testing.T) {
	module, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	for _, args := range []string{"level Low High", "Token Parse Token", "Größe U\u0308ber Maß ID", "Day Mon Tue Wed Thu Fri Sat Sun", "Value One",
		"Step 2fa=TwoFactor in-review 東京=Tokyo a_text_that_is_far_longer_than_any_token"} {
		idmint(strings.Fields("enum --package shop "+args)...).wantOutput(t, "")
	}
	writeFile(t, "use.go", "package shop\n\nvar _, _, _, _ = parseLevel, levelValues, levelLow, GrößeÜber\nvar _, _ = Step2fa, Step東京\n")
	files, _ := filepath.Glob("*.go")
	for i := range files {
		files[i], _ = filepath.Abs(files[i])
	}
	vet := exec.Command("go", append([]string{"vet"}, files...)...)
	vet.Dir = module
	if output, err := vet.CombinedOutput(); err != nil || len(files) != 7 {
		t.Errorf("%d files: %v\n%s", len(files), err, output)
	}
}

func TestEnumRefusalsWriteNothing(t *testing.T) {
	forbidNewFiles(t)
	t.Setenv("GOPACKAGE", "shop")
	for args, want := range map[string]string{
		"Status Open Open":                            "the members Open and Open would both be the constant StatusOpen",
		"Status in_review in-review=Other":            "would both be the constant StatusInReview",
		"Status Über U\u0308ber":                      "would both be the constant StatusÜber",
		"Status partially_refunded partially_refused": "would both be stored as Partiallyref: give the newer one another Token, as in partially_refused=Name",
		"Status open active=Open":                     "would both be stored as Open",
		"Status Open=Fresh active=Open":               "one's text is the other's Token",
		"Status active=Open Open=Fresh":               "one's text is the other's Token",
		"Status 2fa":                                  "the member 2fa needs a Token of letters to be stored as: write 2fa=Name",
		"Status partially_refunded_2":                 "needs a Token",
		"Status café":                                 "needs a Token",
		"Status open=":                                "needs a Token",
		"Status open=_OPEN":                           "needs a Token",
		"Status 2fa=two":                              `write "Two"`,
		"Status 2fa=TwoFactorAuth":                    "it needs 15 places",
		"Status Open,Closed":                          `the member "Open,Closed" must start with a letter or a digit, and hold only those, _ and -`,
		"Status Node.Js":                              "must start with a letter or a digit",
		"Status _OPEN":                                "must start with a letter or a digit",
		"Status a\"b=Ab":                              "must start with a letter or a digit",
		"Status " + strings.Repeat("a", 65):           "in 64 bytes",
		"Status values":                               "StatusValues is the name of a function",
		"../Status Open":                              `"../Status" is not the name of a Go type`,
		"_status Open":                                `"_status" is not the name of a Go type`,
		"func Open":                                   `"func" is not the name of a Go type`,
		"string Open":                                 "the type cannot be named string",
		"types Open":                                  "the type cannot be named types",
		"Status":                                      "requires at least 2 arg(s)",
		"--package a;b Status Open":                   `"a;b" is not the name of a Go package`,
	} {
		idmint(strings.Fields("enum "+args)...).wantErrorWith(t, want)
	}
	idmint("enum", "Status", "").wantErrorWith(t, `the member "" must start with`)
	t.Setenv("GOPACKAGE", "")
	idmint("enum", "Status", "Open").wantErrorWith(t, "no package: run it from a //go:generate line, or give --package")
}

func TestEnumReplacesOnlyItsOwnFile(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("GOPACKAGE", "shop")
	const name = "status_idmint.go"
	idmint("enum", "Status", "Open").wantOutput(t, "")
	generated := readFile(t, name)

	for _, saved := range []string{generated, "\ufeff" + strings.ReplaceAll(generated, "\n", "\r\n"), "// A licence.\n\n" + generated} {
		writeFile(t, name, saved)
		idmint("enum", "Status", "Closed", "Open").wantOutput(t, "")
		wantContains(t, readFile(t, name), "StatusOpen   Status = 464399\n")
	}
	for saved, want := range map[string]string{
		"package shop\n": "does not have the header that idmint enum writes",
		"":               "does not have the header that idmint enum writes",
		"// Code generated by stringer. DO NOT EDIT.\n":   "does not have the header that idmint enum writes",
		strings.ReplaceAll(generated, "Status", "status"): "holds the enum status",
	} {
		writeFile(t, name, saved)
		idmint("enum", "Status", "Open").wantErrorWith(t, want)
		if readFile(t, name) != saved {
			t.Errorf("the command changed a file that held %.40q", saved)
		}
	}
}

func TestAnEnumOfATestPackageIsATestFile(t *testing.T) {
	t.Chdir(t.TempDir())
	idmint("enum", "--package", "shop_test", "Status", "Open").wantOutput(t, "")
	wantContains(t, readFile(t, "status_idmint_test.go"), "\npackage shop_test\n")
}

func TestEnumKeepsTheTokenOfARespeltMember(t *testing.T) {
	t.Setenv("GOPACKAGE", "shop")
	for _, c := range []struct{ before, after, advice string }{
		{"Open InReview", "in_review open closed", ""},
		{"OPEN", "open=OPEN", ""},
		{"OPEN", "OPEN open", ""},
		{"open closed", "active=Open", ""},
		{"OPEN", "open", "OPEN is stored as OPEN, and open would be stored as Open: write open=OPEN"},
		{"partially_refunded", "PartiallyRefunded", ""},
		{"partially_refunded", "partially_refused=Partiallyref", ""},
		{"partially_refunded", "partially_refused", "partially_refused would take over its rows: write partially_refused=Partiallyref if it should"},
		{"in_review", "inreview", "write inreview=InReview"},
		{"active=Open", "active", "write active=Open"},
		{"a=Ab b=Ba", "a=Ba b=Ab", "write a=Ab"},
		{"2fa=TwoFactor", "2FA=Twofa", "write 2FA=TwoFactor"},
	} {
		t.Chdir(t.TempDir())
		idmint(strings.Fields("enum Status "+c.before)...).wantOutput(t, "")
		before := readFile(t, "status_idmint.go")
		got := idmint(strings.Fields("enum Status " + c.after)...)
		if c.advice == "" {
			got.wantOutput(t, "")
			continue
		}
		got.wantErrorWith(t, c.advice)
		if readFile(t, "status_idmint.go") != before {
			t.Errorf("%s: the file has changed", c.after)
		}
	}
}
