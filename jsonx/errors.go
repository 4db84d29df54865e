package jsonx

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-json/jsontext"
	jsonv2 "github.com/goccy/go-json/v2"

	"github.com/idmint/idmint/internal/excerpt"
	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/types"
)

// PathError says where a document holds a bad ID, or another value that does not fit.
type PathError struct {
	// Path leads to the value or map key, as in `items[3].ownerId` or
	// `scores["1z!"]`. It spells names as the document does, cut short with "..."
	// after 64 bytes, and is empty for the document as a whole. It ends at a
	// value that has its own UnmarshalJSON method, and before a masked key that is refused.
	Path string

	// Err is the cause. For a bad ID it is, or wraps, a *types.Error with the input
	// and the reason. For a wrong type it wraps a *json.UnmarshalTypeError.
	Err error
}

func (e *PathError) Error() string {
	if e.Path == "" {
		return e.Err.Error()
	}
	return e.Path + ": " + e.Err.Error()
}

// Unwrap returns Err, so that errors.Is finds types.ErrSyntax or types.ErrRange.
func (e *PathError) Unwrap() error { return e.Err }

// errBadTarget marks an error that is the fault of the Go type, whatever the document holds.
var errBadTarget = errors.New("jsonx: the Go type cannot be read")

// worded gives an error of encoding/json's types a message for a client that knows no Go names.
type worded struct {
	message string
	cause   error
}

func (e worded) Error() string { return e.message }
func (e worded) Unwrap() error { return e.cause }

// explain replaces an error of the engine, which may hold a masked key, by one of this package.
func explain(err error, data []byte, stream *jsontext.Decoder) error {
	switch err := err.(type) { //nolint:errorlint // an error that a method has wrapped is the method's own
	case *jsontext.SyntacticError:
		return worded{fmt.Sprintf("malformed JSON at byte %d: %v", err.ByteOffset+1, err.Err), &json.SyntaxError{Offset: err.ByteOffset + 1}}
	case *jsonv2.SemanticError:
		pointer, rest := err.JSONPointer, string(data[min(int(err.ByteOffset), len(data)):])
		isName := memberName.MatchString(rest)
		mayBeMasked := idtype.Of(err.GoType) != nil && err.GoType.Kind() == reflect.String
		if mayBeMasked && (isName || strings.HasPrefix(rest, strconv.Quote(pointer.LastToken()))) {
			pointer = pointer.Parent() // a masked key that is refused may be the stored integer
		}
		if stream != nil {
			pointer = stream.StackPointer() + pointer
		}
		return &PathError{pathOf(pointer.Tokens()), causeOf(err, isName)}
	}
	return err
}

var (
	identifier = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)
	memberName = regexp.MustCompile(`^"(\\.|[^"\\])*"\s*:`)
	index      = regexp.MustCompile(`^\d+$`)
)

func pathOf(steps iter.Seq[string]) string {
	var path strings.Builder
	for step := range steps {
		switch step = excerpt.Of(step); {
		case index.MatchString(step):
			path.WriteString("[" + step + "]")
		case identifier.MatchString(step):
			path.WriteString("." + step)
		default:
			fmt.Fprintf(&path, "[%q]", step)
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}

// causeOf words a fault of the document, and marks any other with errBadTarget.
func causeOf(e *jsonv2.SemanticError, isName bool) error {
	if e.GoType == nil {
		return cmp.Or(e.Err, errBadTarget)
	}
	t := indirect(e.GoType)
	switch {
	case errors.Is(e.Err, jsonv2.ErrUnknownName):
		return errors.New("unknown field")
	case idtype.Of(t) != nil && !errors.As(e.Err, new(*types.Error)): // a bad prefix, or no mask
	case e.Err != nil && unmarshalsItself(t) && (e.JSONKind == '"' || !readsOnlyText(t)):
		return e.Err
	case t.Kind() == reflect.Struct && isName && e.Err != nil: // the name fits two fields
		return e.Err
	case t.Kind() == reflect.Struct && e.JSONKind == '{' && !readsOnlyText(t): // the struct or its tags are faulty
	case isName && e.Err == nil: // no name fits the map's key
	case e.JSONKind != 0 && expected(t) != "":
		found := strings.TrimSpace(kindNames[e.JSONKind] + " " + excerpt.Of([]byte(e.JSONValue)))
		mismatch := &json.UnmarshalTypeError{Value: found, Type: t, Offset: e.ByteOffset}
		return worded{fmt.Sprintf("expected %s, found %s", expected(t), found), mismatch}
	}
	return fmt.Errorf("%w: %v: %w", errBadTarget, t, cmp.Or(e.Err, errors.ErrUnsupported))
}

var kindNames = map[jsontext.Kind]string{'n': "null", 't': "bool", 'f': "bool", '"': "string", '0': "number", '{': "object", '[': "array"}

func readsOnlyText(t reflect.Type) bool {
	return t == reflect.TypeFor[time.Time]() || unmarshalsItself(t) && !has[json.Unmarshaler](t) && !has[jsonv2.UnmarshalerFrom](t)
}

// expected names the JSON that t reads. It is empty if there is none.
func expected(t reflect.Type) string {
	switch zero, kind := reflect.Zero(t), t.Kind(); {
	case t == reflect.TypeFor[json.Number](), zero.CanFloat():
		return "a number"
	case kind == reflect.String, readsOnlyText(t):
		return "a string"
	case zero.CanInt():
		return fmt.Sprintf("an integer of %d bits", t.Bits())
	case zero.CanUint():
		return fmt.Sprintf("an unsigned integer of %d bits", t.Bits())
	case kind == reflect.Bool:
		return "true or false"
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return "a string in base 64"
	case kind == reflect.Slice, kind == reflect.Array:
		return "an array"
	case kind == reflect.Struct, kind == reflect.Map:
		return "an object"
	}
	return ""
}
