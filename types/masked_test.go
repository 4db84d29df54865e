package types_test

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"testing"
	"text/template"
	"time"

	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

const (
	hidden       = 2100917226765523696
	hiddenDigits = "2100917226765523696"
	hiddenText   = "usr_29c897emjrhktpzqmm8tn0a9bd"
)

func wantHidden(t *testing.T, road, output string) {
	t.Helper()
	for _, form := range []string{hiddenDigits[:9], "100917", strconv.FormatInt(hidden, 16), strconv.FormatInt(hidden, 8), string(storedBytes(maskedID(hidden))[1:])} {
		if strings.Contains(strings.ToLower(output), form) || strings.Contains(output, form) {
			t.Errorf("%s shows the integer: %q", road, output)
		}
	}
}

type holder[T any] struct {
	Attribute T `xml:",attr"`
	Field     T
	Pointer   *T
	Slice     []T
}

// printed returns what fmt, slog and a template make of an ID.
func printed[T types.AnyID](id T) map[string]string {
	outputs := map[string]string{"String": id.String(), "Sprint": fmt.Sprint(id)}
	nested := holder[T]{id, id, nil, []T{id}}
	for _, verb := range strings.Fields("%v %+v %#v %s %q %d %020d %x %X %#x %o %b %c %U %e %t %40s") {
		outputs[verb] = fmt.Sprintf(verb, id)
		outputs[verb+" of a pointer"] = fmt.Sprintf(verb, &id)
		outputs[verb+" of a struct"] = fmt.Sprintf(verb, nested)
		outputs[verb+" of a map"] = fmt.Sprintf(verb, map[T]T{id: id})
	}
	var text, asJSON, page strings.Builder
	options := &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}}
	slog.New(slog.NewTextHandler(&text, options)).Info("", "id", id, "row", nested)
	slog.New(slog.NewJSONHandler(&asJSON, options)).Info("", "id", id, "row", nested)
	_ = template.Must(template.New("").Parse(`{{.}} {{printf "%d" .}}`)).Execute(&page, id)
	outputs["slog text"], outputs["slog JSON"], outputs["template"] = text.String(), asJSON.String(), page.String()
	outputs["slog value"] = slog.AnyValue(id).Resolve().String()
	return outputs
}

func TestPrintingShowsOnlyTheMaskedText(t *testing.T) {
	for road, output := range printed(maskedID(hidden)) {
		wantHidden(t, road, output)
		equal(t, road+" shows the text", strings.Contains(output, hiddenText), true)
	}
	equal(t, "a padded ID", fmt.Sprintf("%-32d|%q", maskedID(hidden), maskedID(hidden)), hiddenText+`  |"`+hiddenText+`"`)
	for road, output := range printed(testids.NoMaskID(hidden)) {
		wantHidden(t, road+" with no mask", output)
	}
	for road, output := range printed(maskedID(-hidden)) {
		wantHidden(t, road+" of an invalid ID", output)
	}
}

func TestANilMaskedIDIsLoggedAsNil(t *testing.T) {
	var line strings.Builder
	slog.New(slog.NewTextHandler(&line, nil)).Info("", "parent", (*maskedID)(nil))
	equal(t, line.String()+" ends in nil", strings.HasSuffix(line.String(), " parent=<nil>\n"), true)
}

func gobMarshal(v any) ([]byte, error) {
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode(v)
	return b.Bytes(), err
}

func gobUnmarshal(data []byte, v any) error { return gob.NewDecoder(bytes.NewReader(data)).Decode(v) }

func TestEncodersCarryOnlyTheMaskedForm(t *testing.T) {
	type row struct {
		Attribute, Field maskedID
		Pointer          *maskedID
		Slice            []maskedID
		Tagged           maskedID `xml:",attr"`
	}
	type integers struct{ Field int64 }
	id := maskedID(hidden)
	for road, codec := range map[string]struct {
		marshal   func(any) ([]byte, error)
		unmarshal func([]byte, any) error
	}{"JSON": {json.Marshal, json.Unmarshal}, "XML": {xml.Marshal, xml.Unmarshal}, "gob": {gobMarshal, gobUnmarshal}} {
		data := must(codec.marshal(row{id, id, &id, []maskedID{id}, id}))
		wantHidden(t, road, string(data))
		var back row
		wantError(t, road, codec.unmarshal(data, &back), nil)
		equal(t, road+" gives the IDs back", back.Field == id && *back.Pointer == id && back.Slice[0] == id && back.Tagged == id, true)

		var fromInteger row
		if err := codec.unmarshal(must(codec.marshal(integers{hidden})), &fromInteger); err == nil || fromInteger.Field != 0 {
			t.Errorf("%s read the stored integer: %v", road, err)
		}
	}
	equal(t, "a map", string(must(json.Marshal(map[maskedID]int{id: 1}))), `{"`+hiddenText+`":1}`)
}

func TestNoIntegerComesInAndNoErrorShowsOne(t *testing.T) {
	id := maskedID(77)
	var tagged struct {
		ID maskedID `json:",string"`
	}
	for road, err := range map[string]error{
		"text":             id.UnmarshalText([]byte(hiddenDigits)),
		"prefixed text":    id.UnmarshalText([]byte("usr_" + hiddenDigits)),
		"padded text":      id.UnmarshalText([]byte("usr_0000000" + hiddenDigits)),
		"GUID":             id.UnmarshalText([]byte("usr_" + types.Snowflake44(hidden).UUID().String())),
		"parameter":        id.UnmarshalParam(hiddenDigits),
		"JSON number":      json.Unmarshal([]byte(hiddenDigits), &id),
		"JSON array":       json.Unmarshal([]byte("["+hiddenDigits+"]"), &id),
		"JSON map key":     json.Unmarshal([]byte(`{"`+hiddenDigits+`":1}`), new(map[maskedID]int)),
		"JSON with a tag":  json.Unmarshal([]byte(`{"ID":"`+hiddenDigits+`"}`), &tagged),
		"TOML":             id.UnmarshalTOML(int64(hidden)),
		"binary":           id.UnmarshalBinary(storedBytes(maskedID(hidden))),
		"16 bytes":         id.UnmarshalBinary(append(make([]byte, 8), storedBytes(maskedID(hidden))...)),
		"Scan of a float":  id.Scan(float64(hidden)),
		"Scan of bad text": id.Scan(hiddenDigits + " "),
	} {
		wantError(t, road, err, types.ErrSyntax)
		wantHidden(t, road, fmt.Sprintf("%v %#[1]v", err))
	}
	invalid := maskedID(-hidden)
	for road, err := range map[string]error{
		"Scan": id.Scan(int64(-hidden)), "Value": errorOf(invalid.Value()), "text": errorOf(invalid.MarshalText()), "binary": errorOf(invalid.MarshalBinary()),
	} {
		wantError(t, road, err, types.ErrRange)
		wantHidden(t, road, fmt.Sprintf("%v %#[1]v", err))
	}
	equal(t, "the receiver", id, 77)
}

func TestEveryChangedCharacterIsRefusedAlike(t *testing.T) {
	messages := map[string]int{}
	for at := range len(hiddenText) {
		for c := range 256 {
			changed := []byte(hiddenText)
			if changed[at] = byte(c); string(changed) == hiddenText {
				continue
			}
			_, err := types.Parse[maskedID](string(changed))
			wantError(t, string(changed), err, types.ErrSyntax)
			if at >= len("usr_") && strings.IndexByte(maskedDigits, byte(c)) >= 0 {
				messages[err.Error()]++
			}
		}
	}
	equal(t, "the messages", fmt.Sprint(messages), `map[invalid Masked[User] "(hidden)": it was not issued for this type, or it has been changed:806]`)
}

type (
	emptyPrefix struct{ testids.Bare }
	zeroMask    struct{ testids.Team }
	swappable   struct{ testids.User }
)

var swappedMask *types.Mask

func (emptyPrefix) IDMask() *types.Mask { return testids.Mask }
func (zeroMask) IDMask() *types.Mask    { return new(types.Mask) }
func (swappable) IDMask() *types.Mask   { return swappedMask }

func TestAMissingMaskIsAnErrorThatNamesTheEntity(t *testing.T) {
	checkFaultyEntity[testids.NoMaskID](t, "testids.NoMask has no mask")
	checkFaultyEntity[types.Masked[zeroMask]](t, "zeroMask has no mask")
	checkFaultyEntity[types.Masked[emptyPrefix]](t, "emptyPrefix is empty")
	checkFaultyEntity[types.Masked[types.MaskedEntity]](t, "types.MaskedEntity is an interface")
	wantMessage(t, errorOf(testids.NoMaskID(1).MarshalBinary()), "NoMask")
	wantMessage(t, new(testids.NoMaskID).UnmarshalBinary(make([]byte, 16)), "NoMask")
}

func TestRotationChangesOnlyLaterIDs(t *testing.T) {
	type id = types.Masked[swappable]
	first, second := []byte(testids.Secret), []byte(testids.SecondSecret)
	from := noon.Add(999 * time.Microsecond) // truncated to noon
	later := id(must(types.MinSnowflake44(noon)))
	earlier, muchLater := later-1, id(must(types.MinSnowflake44(noon.AddDate(1, 0, 0))))

	swappedMask = must(types.NewMask(first))
	earlierText, laterText, muchLaterText := earlier.String(), later.String(), muchLater.String()

	swappedMask = must(types.NewMask(first, types.Rotation{From: from, Secret: second}, types.Rotation{From: noon.AddDate(1, 0, 0), Secret: first}))
	clear(first) // the mask has its own copy
	equal(t, "the earlier text", earlier.String(), earlierText)
	equal(t, "the earlier ID", types.MustParse[id](earlierText), earlier)
	equal(t, "the later ID", types.MustParse[id](later.String()), later)
	wantError(t, "a text under the secret of another period", errorOf(types.Parse[id](laterText)), types.ErrSyntax)
	equal(t, "an ID of a period that reuses a secret", types.MustParse[id](muchLaterText), muchLater)
}

func TestNewMaskRefusals(t *testing.T) {
	secret := []byte(testids.SecondSecret)
	rotation := func(from time.Time) types.Rotation { return types.Rotation{From: from, Secret: secret} }
	for want, err := range map[string]error{
		"the secret has 0 bytes":                   errorOf(types.NewMask(nil)),
		"the secret has 31 bytes":                  errorOf(types.NewMask(secret[:31])),
		"the secret ends in a line break":          errorOf(types.NewMask([]byte(testids.SecondSecret + "\r\n"))),
		"the secret of rotation 1 has 31 bytes":    errorOf(types.NewMask(secret, types.Rotation{From: noon, Secret: secret[:31]})),
		"rotation 1 is from the year 1,":           errorOf(types.NewMask(secret, rotation(time.Time{}))),
		"rotation 1 is from the year 2458":         errorOf(types.NewMask(secret, rotation(at("2458-01-01T00:00:00Z")))),
		"rotation 2 must be from a later":          errorOf(types.NewMask(secret, rotation(noon), rotation(noon.Add(-time.Hour)))),
		"from a later millisecond than rotation 1": errorOf(types.NewMask(secret, rotation(noon), rotation(noon.Add(time.Microsecond)))),
	} {
		wantMessage(t, err, want)
		equal(t, "the error shows the secret", strings.Contains(fmt.Sprint(err), "a second secret"), false)
	}
}

func TestARandomSecretMayEndInAnyByte(t *testing.T) {
	wantError(t, "NewMask", errorOf(types.NewMask([]byte(testids.Secret+"\n"))), nil)
}

func TestPrintingAMaskShowsNoSecret(t *testing.T) {
	mask := must(types.NewMask(bytes.Repeat([]byte("z"), 32)))
	for _, verb := range strings.Fields("%v %+v %#v %s %d %x") {
		output := fmt.Sprintf(strings.Repeat(verb, 3), mask, *mask, struct{ mask *types.Mask }{mask})
		for _, form := range []string{"zzzz", "122 122", "0x7a, 0x7a", "7a7a7a7a"} {
			equal(t, output+" shows the secret", strings.Contains(output, form), false)
		}
	}
}

func TestAMaskIsSafeForConcurrentUse(t *testing.T) {
	swappedMask = must(types.NewMask([]byte(testids.Secret)))
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for n := range types.Masked[swappable](200) {
				equal(t, "the text", n.String(), maskedID(n).String())
				equal(t, "the ID", types.MustParse[types.Masked[swappable]](n.String()), n)
			}
		})
	}
	group.Wait()
}
