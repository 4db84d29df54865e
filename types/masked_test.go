package types_test

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"encoding/xml"
	"errors"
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
	for _, form := range []string{hiddenDigits[:9], "100917", strconv.FormatInt(hidden, 16), strconv.FormatInt(hidden, 8), string(storedBytes(types.Snowflake44(hidden))[1:])} {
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
	outputs := map[string]string{"String": id.String(), "Sprint": fmt.Sprint(id), "a pointer": fmt.Sprint(&id)}
	nested := holder[T]{id, id, nil, []T{id}}
	for _, verb := range strings.Fields("%v %+v %#v %s %q %d %020d %x %X %#x %o %b %c %U %e %t %40s") {
		outputs[verb] = fmt.Sprintf(verb, id)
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

func TestPrintingNeverShowsTheInteger(t *testing.T) {
	id := masked[testids.User](hidden)
	outputs := printed(id)
	for _, verb := range []string{"%v", "%d"} {
		outputs[verb+" of an unexported field"] = fmt.Sprintf(verb, struct{ id maskedID }{id})
	}
	for road, output := range outputs {
		wantHidden(t, road, output)
		if !strings.ContainsAny(road, "xX") || !strings.HasPrefix(road, "%") {
			equal(t, road+" shows the text", strings.Contains(output, hiddenText), true)
		}
	}
	equal(t, "an ID that a library set to digits", maskedID(hiddenDigits).String(), "Masked[User](invalid)")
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
	id := maskedID(hiddenText)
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
		if err := codec.unmarshal(must(codec.marshal(integers{hidden})), &fromInteger); err == nil || fromInteger.Field != "" {
			t.Errorf("%s read the stored integer: %v", road, err)
		}
	}
	equal(t, "a map", string(must(json.Marshal(map[maskedID]int{id: 1}))), `{"`+hiddenText+`":1}`)
}

func TestNoIntegerComesInAndNoErrorShowsOne(t *testing.T) {
	id := plainMask(77)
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
		"binary":           id.UnmarshalBinary(storedBytes(types.Snowflake44(hidden))),
		"16 bytes":         id.UnmarshalBinary(append(make([]byte, 8), storedBytes(types.Snowflake44(hidden))...)),
		"Value of digits":  errorOf(maskedID(hiddenDigits).Value()),
		"text of digits":   errorOf(maskedID(hiddenDigits).MarshalText()),
		"binary of digits": errorOf(maskedID(hiddenDigits).MarshalBinary()),
		"Scan of a float":  id.Scan(float64(hidden)),
		"Scan of bad text": id.Scan(hiddenDigits + " "),
	} {
		wantError(t, road, err, types.ErrSyntax)
		wantHidden(t, road, fmt.Sprintf("%v %#[1]v", err))
	}
	for road, err := range map[string]error{"Scan": id.Scan(int64(-hidden)), "FromInt64": errorOf(types.FromInt64[maskedID](-hidden))} {
		wantError(t, road, err, types.ErrRange)
		wantHidden(t, road, fmt.Sprintf("%v %#[1]v", err))
	}
	equal(t, "the receiver", id, plainMask(77))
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
	equal(t, "the messages", fmt.Sprint(messages), `map[invalid usr ID "(hidden)": it was not issued for this type, or it has been changed:806]`)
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
	checkMissingMask[testids.NoMask](t, "testids.NoMask has no mask")
	checkMissingMask[zeroMask](t, "zeroMask has no mask")
	checkFaultyEntity[types.Masked[emptyPrefix]](t, "emptyPrefix is empty")
	checkFaultyEntity[types.Masked[types.MaskedEntity]](t, "types.MaskedEntity is an interface")
}

func checkMissingMask[E types.MaskedEntity](t *testing.T, message string) {
	t.Helper()
	id := types.Masked[E](hiddenText)
	stored, valueErr := id.Value()
	equal[any](t, "the value beside the error", stored, int64(-1))
	for _, err := range []error{
		valueErr, errorOf(types.Parse[types.Masked[E]](hiddenText)), errorOf(types.FromInt64[types.Masked[E]](1)), errorOf(id.MarshalBinary()),
		id.UnmarshalJSON([]byte("1")), id.UnmarshalParam("1"), id.UnmarshalBinary(make([]byte, 16)), id.Scan(int64(1)),
	} {
		wantMessage(t, err, message)
		equal(t, "it is ErrSyntax", errors.Is(err, types.ErrSyntax), false)
	}
}

func masked[E types.MaskedEntity](stored int64) types.Masked[E] {
	return must(types.FromInt64[types.Masked[E]](stored))
}

func TestAFallbackReadsOldTextsAsTheNewID(t *testing.T) {
	type id = types.Masked[swappable]
	middle, fresh := must(types.NewMask(bytes.Repeat([]byte("m"), 32))), must(types.NewMask(bytes.Repeat([]byte("f"), 32)))
	afterRotation := int64(must(types.MinSnowflake44(testids.RotatedAt)))
	for _, stored := range []int64{1, hidden, afterRotation - 1, afterRotation} {
		swappedMask = fresh
		want := masked[swappable](stored)
		for _, old := range []*types.Mask{testids.Mask, middle} {
			swappedMask = old
			oldID := masked[swappable](stored)
			oldBinary := must(oldID.MarshalBinary())

			swappedMask = fresh.WithFallback(middle.WithFallback(testids.Mask))
			var fromBinary id
			wantError(t, "the old binary form", fromBinary.UnmarshalBinary(oldBinary), nil)
			equal(t, "the IDs", [3]id{masked[swappable](stored), types.MustParse[id](string(oldID)), fromBinary}, [3]id{want, want, want})
			equal[any](t, "the value of an old text that a library set", must(oldID.Value()), stored)

			swappedMask = fresh
			wantError(t, "a retired text", errorOf(types.Parse[id](string(oldID))), types.ErrSyntax)
		}
	}
	equal(t, "with a nil fallback", fresh.WithFallback(nil), fresh)
	equal(t, "a nil mask with a fallback", (*types.Mask)(nil).WithFallback(fresh), nil)
}

func TestRotationChangesOnlyLaterIDs(t *testing.T) {
	type id = types.Masked[swappable]
	first, second := []byte(testids.Secret), []byte(testids.SecondSecret)
	from := noon.Add(999 * time.Microsecond) // truncated to noon
	later := int64(must(types.MinSnowflake44(noon)))
	earlier, muchLater := later-1, int64(must(types.MinSnowflake44(noon.AddDate(1, 0, 0))))
	valueOf := func(text id) any { return must(types.MustParse[id](string(text)).Value()) }

	swappedMask = must(types.NewMask(first))
	earlierText, laterText, muchLaterText := masked[swappable](earlier), masked[swappable](later), masked[swappable](muchLater)

	swappedMask = must(types.NewMask(first, types.Rotation{From: from, Secret: second}, types.Rotation{From: noon.AddDate(1, 0, 0), Secret: first}))
	clear(first) // the mask has its own copy
	equal(t, "the earlier text", masked[swappable](earlier), earlierText)
	equal[any](t, "the earlier ID", valueOf(earlierText), earlier)
	equal[any](t, "the later ID", valueOf(masked[swappable](later)), later)
	wantError(t, "a text under the secret of another period", errorOf(types.Parse[id](string(laterText))), types.ErrSyntax)
	equal[any](t, "an ID of a period that reuses a secret", valueOf(muchLaterText), muchLater)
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
			for n := int64(1); n < 200; n++ {
				id := masked[swappable](n)
				equal(t, "the text", id.String(), masked[testids.User](n).String())
				equal(t, "the ID", types.MustParse[types.Masked[swappable]](id.String()), id)
			}
		})
	}
	group.Wait()
}
