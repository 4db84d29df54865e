package main

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/idmint/idmint/cmd/idmint/internal/kind"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

func TestInspectReadsPrefixedIDs(t *testing.T) {
	for _, test := range []struct{ args, want string }{
		{"snowflake44 usr_007", `{"text":"usr_7","stored":"7"}`},
		{"snowflake44 --prefix usr --stored 7", `{"text":"usr_7","stored":"7"}`},
		{"suid --text lnk_123", `{"text":"lnk_123","stored":"1091",`},
		{"suid --prefix lnk_ --text lnk_123", `{"text":"lnk_123","stored":"1091",`},
		{"ron evt_1CQAneD+replica", `{"text":"evt_1CQAneD+replica","stored":"004c68ac-a934-0000-2da9-d30b67940000",`},
		{"snowflake44 sub_sched_7", `{"text":"sub_sched_7","stored":"7"}`},
		{"suid --prefix sub_sched --stored 1091", `{"text":"sub_sched_123","stored":"1091",`},
		{"ron audit_event_1CQAneD+re_plica", `{"text":"audit_event_1CQAneD+re_plica","stored":"004c68ac-a934-`},
		{"ron --prefix plan plan_sched_1", `"value":"sched_1"`},
		{"ron --prefix= evt_1", `{"text":"evt_1","stored":"0a7ae240-4000-0000-0000-000000000000",`},
		{"ron --prefix evt evt_1", `{"text":"evt_1","stored":"00400000-0000-0000-0000-000000000000",`},
	} {
		wantContains(t, idmint(strings.Fields("inspect --json "+test.args)...).output(t), test.want)
	}
	idmint("inspect", "ron", "plan_sched_1").wantErrorWith(t, "is ambiguous")
	idmint("inspect", "ron", "evt_1").wantErrorWith(t, `evt_1 is ambiguous: say where its prefix ends, as in --prefix evt, or give --prefix ""`)

	idmint("inspect", "suid", "--prefix", "lnk", "usr_1z4").wantError(t, "argument 1: it does not start with lnk_")
	idmint("inspect", "suid", "--prefix", "Lnk", "1").wantErrorWith(t, `not "Lnk"`)
	idmint("inspect", "suid", "1", "--prefix").wantErrorWith(t, "flag needs an argument: --prefix")
	idmint("inspect", "token", "--prefix", "lnk", "A").wantError(t, "--prefix is not for tokens")
	idmint("inspect", "snowflake44", firstMasked).wantErrorWith(t, "looks like a masked ID: run idmint inspect masked")
}

const (
	firstMasked   = "usr_29c897emjrhktpzqmm8tn0a9bd"
	rotatedMasked = "usr_1j10k4v17dekysr1tkyz6gjxky"
)

var (
	firstSecret  = hex.EncodeToString([]byte(testids.Secret))
	rotationLine = "2027-03-01T00:00:00Z " + testids.SecondSecret
	maskedTable  = joinLines(
		"TEXT                            STORED               TIME",
		firstMasked+"  2100917226765523696  2026-12-25T10:00:00.123Z",
		rotatedMasked+"  2103888052224000000  2027-03-01T00:00:00.000Z",
	)
)

func TestInspectUnmasksAndMasks(t *testing.T) {
	t.Setenv(secretVariable, "hex:"+firstSecret+"\n"+rotationLine)
	idmint("inspect", "masked", firstMasked, rotatedMasked).wantOutput(t, maskedTable)
	pipeInto("2100917226765523696\n2103888052224000000\n", "inspect", "masked", "--prefix", "usr", "--stored").wantOutput(t, maskedTable)

	idmint("inspect", "masked", "--stored", "1").wantError(t, "argument 1: it has no prefix: a database value needs --stored and --prefix")
	idmint("inspect", "masked", "ord"+firstMasked[3:]).wantError(t, "argument 1: invalid masked ID: it was made with other secrets, or it has been changed")
	idmint("inspect", "masked", firstMasked[:20]).wantError(t, "argument 1: invalid masked ID: it must have 26 characters after the prefix")
	idmint("inspect", "masked", "7").wantErrorWith(t, "a database value needs --stored and --prefix")
}

func TestInspectShowsAnUnsetIDAsTheLibraryDoes(t *testing.T) {
	t.Setenv(secretVariable, "hex:"+firstSecret)
	want := fmt.Sprintf(`{"text":"%v","stored":"0"}`+"\n", testids.UserID(0))
	for _, args := range []string{
		"snowflake44 usr_0", "snowflake44 --prefix usr --stored 0", "suid --text usr_0",
		"masked --prefix usr --stored 0", "masked usr_65j6yk0vck7fqnvxgas2avfeh1",
	} {
		idmint(strings.Fields("inspect --json "+args)...).wantOutput(t, want)
	}
	wantContains(t, idmint("inspect", "ron", "--prefix", "evt", "evt_0").output(t), "evt_(unset)")
	idmint("inspect", "snowflake44", "usr_(unset)").wantErrorWith(t, "invalid Snowflake44")
}

func TestAnAutoIncrementKeyHasNoTime(t *testing.T) {
	t.Setenv(secretVariable, "hex:"+firstSecret)
	for _, kind := range []string{"snowflake44", "masked"} {
		if row := decodeRow(t, idmint("inspect", kind, "--json", "--stored", "usr_4000000000")); row["stored"] != "4000000000" || row["time"] != "" {
			t.Errorf("%s: %v", kind, row)
		}
	}
}

func TestInspectReadsTheColumnOfAOneOf(t *testing.T) {
	t.Setenv(secretVariable, joinLines("hex:"+firstSecret, rotationLine))
	order, err := types.FromInt64[testids.OrderID](2100917226765523696)
	if err != nil {
		t.Fatal(err)
	}
	for name, id := range map[string]fmt.Stringer{
		"snowflake44": testids.UserID(2100917226765523696), "suid": testids.LinkID(1091), "masked": order,
		"ron": types.MustParse[testids.EventID]("evt_1CQAneD+replica"),
	} {
		subject, err := types.NewOneOf[testids.Subjects](id)
		if err != nil {
			t.Fatal(err)
		}
		stored := kind.Stored(subject)
		if row := decodeRow(t, pipeInto(stored, "inspect", name, "--json", "--stored")); row["text"] != subject.String() {
			t.Errorf("%s is shown as %s, want %v", stored, row["text"], subject)
		}
		idmint("inspect", name, "--prefix", "other", "--stored", stored).wantErrorWith(t, "it does not start with other_")
	}
	idmint("inspect", "masked", "ord_2100917226765523696").wantErrorWith(t, "if it is a database value, add --stored")
}

func secretFile(t *testing.T, text string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "mask.secret")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func TestSecretFilesAsPeopleSaveThem(t *testing.T) {
	t.Setenv(secretVariable, "a variable that the file overrides")
	for _, text := range []string{
		"hex:" + firstSecret + "\n" + rotationLine,
		"\ufeff\r\n  hex: " + strings.ToUpper(firstSecret) + " \r\n\r\n2027-03-01T01:00:00+01:00\t" + testids.SecondSecret + "\r\n",
		"base64:" + base64.StdEncoding.EncodeToString([]byte(testids.Secret)) + "\n2027-03-01T00:00:00Z text:" + testids.SecondSecret + "\n",
	} {
		idmint("inspect", "masked", "--secret-file", secretFile(t, text), firstMasked, rotatedMasked).wantOutput(t, maskedTable)
	}
}

func TestSecretErrorsNameTheCauseAndShowNoSecret(t *testing.T) {
	const secret = "HUSHHUSHHUSHHUSHHUSHHUSHHUSHHUSHHUSH"
	for text, want := range map[string]string{
		"":                                "it holds no secret",
		"HUSH":                            "the secret has 4 bytes",
		`"` + secret + `"`:                "line 1: remove the quotes, comment or NAME= round the secret",
		"export SECRET=" + secret:         "line 1: remove the quotes, comment or NAME=",
		"# " + secret:                     "line 1: remove the quotes, comment or NAME=",
		"hex:" + secret:                   "line 1: the secret is not valid hex",
		secret + "\x01\xfe":               "line 1: the secret is not UTF-8",
		secret + "\n" + secret:            "line 2: after the first secret, a line is a time",
		"fallback " + secret:              "line 1: the mask's first secret comes before",
		rotationLine:                      "line 1: the mask's first secret comes before",
		secret + "\n2027-03-01T00:00:00Z": "the secret of rotation 1 has 0 bytes",
		strings.Repeat(secret, 1000):      "line 1 is over 4096 bytes long",
	} {
		got := idmint("inspect", "masked", "--secret-file", secretFile(t, text), firstMasked)
		got.wantErrorWith(t, "--secret-file: "+want)
		if strings.Contains(got.stderr, "HUSH") || strings.Contains(got.stderr, firstSecret[:8]) {
			t.Errorf("the error shows the secret: %s", got.stderr)
		}
	}
	t.Setenv(secretVariable, "")
	idmint("inspect", "masked", firstMasked).wantError(t, "no secret: set IDMINT_MASK_SECRET, or give --secret-file")
	t.Setenv(secretVariable, secret)
	for _, args := range [][]string{{"--secret-file", secret}, {"--secret", secret}, {secret}, {"--prefix", "usr", secret}, {"--prefix", "usr", "--stored", secret}} {
		if got := idmint(append([]string{"inspect", "masked"}, args...)...); got.status != 1 || strings.Contains(got.stderr, "HUSH") {
			t.Errorf("a secret among the arguments gave %+v", got)
		}
	}
}

type account struct{}

var accountMask *types.Mask

func (account) IDPrefix() string    { return "bank_acc" }
func (account) IDMask() *types.Mask { return accountMask }

func TestANewSecretWorksInAProgramAndInInspect(t *testing.T) {
	printed := idmint("new", "secret").output(t)
	if printed == idmint("new", "secret").output(t) {
		t.Error("two secrets are equal")
	}
	var err error
	if accountMask, err = types.NewMask([]byte(strings.TrimSpace(printed))); err != nil {
		t.Fatal(err)
	}
	id, err := types.FromInt64[types.Masked[account]](42)
	if err != nil {
		t.Fatal(err)
	}
	got := idmint("inspect", "masked", "--json", "--secret-file", secretFile(t, printed), id.String())
	wantContains(t, got.output(t), `"stored":"42"`)
	idmint("new", "secret", "--stored").wantError(t, "--stored is not for a secret")
}

func TestInspectReadsAMaskWithAFallback(t *testing.T) {
	const newSecret = "a new secret, since the two old ones have leaked"
	t.Setenv(secretVariable, newSecret)
	want := pipeInto("2100917226765523696\n2103888052224000000\n", "inspect", "masked", "--prefix", "usr", "--stored").stdout
	idmint("inspect", "masked", firstMasked).wantErrorWith(t, "other secrets")

	t.Setenv(secretVariable, joinLines(newSecret, "fallback hex:"+firstSecret, rotationLine))
	idmint("inspect", "masked", firstMasked, rotatedMasked).wantOutput(t, want)
	renewed := decodeRow(t, idmint("inspect", "masked", "--json", firstMasked))["text"]
	if row := decodeRow(t, idmint("inspect", "masked", "--json", renewed)); renewed == firstMasked || row["stored"] != "2100917226765523696" {
		t.Errorf("%s became %s, which gives %v", firstMasked, renewed, row)
	}
}
