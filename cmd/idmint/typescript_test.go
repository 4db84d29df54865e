package main

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/idmint/idmint/cmd/idmint/testdata/shop"
	"github.com/idmint/idmint/conformance"
	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/tests/testdb"
)

var shopSchemas = map[string]jsonx.Schema{
	"Snowflake":  jsonx.SchemaOf[shop.Snowflake](),
	"Name":       jsonx.SchemaOf[shop.Name](),
	"Code":       jsonx.SchemaOf[shop.Code](),
	"Short":      jsonx.SchemaOf[shop.Short](),
	"RON":        jsonx.SchemaOf[shop.RON](),
	"UserID":     jsonx.SchemaOf[shop.UserID](),
	"AuthorID":   jsonx.SchemaOf[shop.AuthorID](),
	"TeamID":     jsonx.SchemaOf[shop.TeamID](),
	"LinkID":     jsonx.SchemaOf[shop.LinkID](),
	"EventID":    jsonx.SchemaOf[shop.EventID](),
	"MaskedUser": jsonx.SchemaOf[shop.MaskedUser](),
	"BareID":     jsonx.SchemaOf[shop.BareID](),
	"ScheduleID": jsonx.SchemaOf[shop.ScheduleID](),
	"SubjectID":  jsonx.SchemaOf[shop.SubjectID](),
	"Status":     jsonx.SchemaOf[shop.Status](),
}

// Each line after an @ts-expect-error must fail to compile.
const shopUser = `import * as shop from "./shop.js";

declare const user: shop.UserID, team: shop.TeamID, bare: shop.BareID, masked: shop.MaskedUser, subject: shop.SubjectID;
const author: shop.AuthorID = user;
const text: string = user;
const about: shop.SubjectID = user;
if (shop.isLinkID(subject)) subject satisfies shop.LinkID;
if (shop.isStatus(text)) text satisfies "Open" | "InReview" | "Closed" | "low" | "high" | "partially_refunded" | "2fa";
// @ts-expect-error
team satisfies shop.UserID;
// @ts-expect-error
masked satisfies shop.UserID;
// @ts-expect-error
bare satisfies shop.Snowflake;
// @ts-expect-error
"usr_1" satisfies shop.UserID;
// @ts-expect-error
team satisfies shop.SubjectID;
// @ts-expect-error
"Archived" satisfies shop.Status;
`

const callGuards = `const texts = JSON.parse(require("fs").readFileSync(0, "utf8")), taken = {};
for (const [name, guard] of Object.entries(require("./shop.js"))) {
  if (name.startsWith("is")) taken[name.slice(2)] = [...texts, 1, null, undefined, ["1"]].filter(guard);
}
console.log(JSON.stringify(taken));`

func TestTypeScriptTellsIDsApartAndAgreesWithTheSchemas(t *testing.T) {
	for _, program := range []string{"node", "tsc"} {
		if _, err := exec.LookPath(program); err != nil {
			testdb.Skip(t, "install Node.js and TypeScript to test the generated module")
		}
	}
	folder := t.TempDir()
	writeFile(t, filepath.Join(folder, "shop.ts"), idmint("typescript", "./testdata/shop").output(t))
	writeFile(t, filepath.Join(folder, "use.ts"), shopUser)
	tsc := exec.CommandContext(t.Context(), "tsc", "--strict", "--target", "es2022", "--module", "nodenext", "use.ts")
	tsc.Dir = folder
	if output, err := tsc.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	texts := textsToGuard(t)
	input, _ := json.Marshal(texts)
	node := exec.CommandContext(t.Context(), "node", "-e", callGuards)
	node.Dir, node.Stdin, node.Stderr = folder, bytes.NewReader(input), t.Output()
	output, err := node.Output()
	var taken map[string][]string
	if err != nil || json.Unmarshal(output, &taken) != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if got, want := slices.Sorted(maps.Keys(taken)), slices.Sorted(maps.Keys(shopSchemas)); !slices.Equal(got, want) {
		t.Errorf("the module has guards for %v, want %v", got, want)
	}
	for name, schema := range shopSchemas {
		pattern := regexp.MustCompile(schema.Pattern)
		want := slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
			length := utf8.RuneCountInString(text)
			return !pattern.MatchString(text) || length < schema.MinLength || length > schema.MaxLength
		})
		if len(want) == 0 || !slices.Equal(taken[name], want) {
			t.Errorf("is%s takes %q, and its schema %q", name, taken[name], want)
		}
	}
}

// textsToGuard returns every string in the vectors, alone and after each prefix.
func textsToGuard(t *testing.T) (texts []string) {
	plain := []string{"Open", "InReview", "Open\n", "Archived", "1\n"}
	files, _ := fs.Glob(conformance.Vectors(), "*.json")
	for _, file := range files {
		data, err := fs.ReadFile(conformance.Vectors(), file)
		if err != nil {
			t.Fatal(err)
		}
		for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
			token, err := decoder.Token()
			if err != nil {
				break
			}
			if text, ok := token.(string); ok {
				plain = append(plain, text)
			}
		}
	}
	slices.Sort(plain)
	for _, text := range slices.Compact(plain) {
		for _, prefix := range []string{"", "usr_", "team_", "lnk_", "evt_", "ord_", "sub_", "sub_sched_"} {
			texts = append(texts, prefix+text)
		}
	}
	return texts
}

func TestTypeScriptNeitherRunsNorCompilesThePackage(t *testing.T) {
	wantContains(t, idmint("typescript", "./testdata/secret").output(t), "export function isOrderID(")
}

func TestTheExamplesTypeScriptIsCurrent(t *testing.T) {
	if idmint("typescript", "../../examples/api/ids").output(t) != readFile(t, "../../examples/api/client/ids.ts") {
		t.Error("examples/api/client/ids.ts is out of date: run go generate in examples/api/ids")
	}
}

func TestTypeScriptRefusals(t *testing.T) {
	for pattern, want := range map[string]string{
		"./testdata/computed": "computed.User must only return a constant",
		"./testdata/invalid":  "ID comes from a package that does not compile",
		"./testdata/newer":    "undefined: OfTheFuture",
		"./testdata/missing":  "missing",
		"../../tests/testids": `BadPrefixID: the IDPrefix of`,
		"unicode/...":         "names 3 packages: give one",
		"unicode":             "unicode exports no ID alias and no enum",
	} {
		idmint("typescript", pattern).wantErrorWith(t, want)
	}
}
