package conformance

import (
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/types"
)

//go:embed vectors/*.json
var vectorFiles embed.FS

// Vectors returns the vectors as JSON files, one for each type, for testing an
// implementation in another language: snowflake44.json, token.json,
// extended_token.json, suid.json, ronuuid.json, typed.json and masked.json.
func Vectors() fs.FS {
	files, _ := fs.Sub(vectorFiles, "vectors") // fails only for a malformed name
	return files
}

type vectorRow struct{ Type, Prefix, Int, UUID, Text, Input, Error, Why string }

var errorClasses = map[string]error{"syntax": types.ErrSyntax, "range": types.ErrRange}

type vectorFile struct {
	Valid, Unset, Accepted, Invalid, InvalidIntegers, Times, NoTime []vectorRow
}

func readVectors(name string) (file vectorFile, err error) {
	data, err := fs.ReadFile(Vectors(), name)
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	// A file with no text at all has the integer as its text.
	if !slices.ContainsFunc(file.Valid, func(row vectorRow) bool { return row.Text != "" }) {
		for i := range file.Valid {
			file.Valid[i].Text = file.Valid[i].Int
		}
	}
	// Some invalid text is also the stored form of an invalid value, as "-1" is.
	if len(file.InvalidIntegers) == 0 {
		for _, row := range file.Invalid {
			_, notInteger := strconv.ParseInt(row.Input, 10, 64)
			if row.Error == "range" && (notInteger == nil || name == "ronuuid.json" && uuid.Validate(row.Input) == nil) {
				file.InvalidIntegers = append(file.InvalidIntegers, vectorRow{Int: row.Input})
			}
		}
	}
	return file, err
}

// vectorsOf returns the cases of any ID type. Those of a type that is not plain follow
// from its plain type's, since users choose prefixes, masks and members.
func vectorsOf(format *idtype.Description) (vectorFile, error) {
	if err := format.Check(); err != nil {
		return vectorFile{}, err
	}
	if format.OneOf != nil {
		return oneOfVectors(format.OneOf)
	}
	plain, err := readVectors(format.Plain.Vectors)
	switch {
	case err != nil:
		return plain, err
	case format.Masked:
		return maskedVectors(plain, format)
	case format.Members != nil:
		return enumVectors(plain, format.Members), nil
	}
	typed, err := readVectors("typed.json")
	return withPrefix(plain, format.Prefix).with(typed, func(row vectorRow) bool {
		return row.Type == format.Plain.Name && row.Prefix == format.Prefix
	}), err
}

// with adds the rows of other that match.
func (f vectorFile) with(other vectorFile, matches func(vectorRow) bool) vectorFile {
	only := func(rows []vectorRow) []vectorRow {
		return slices.DeleteFunc(rows, func(row vectorRow) bool { return !matches(row) })
	}
	f.Valid = append(f.Valid, only(other.Valid)...)
	f.Accepted = append(f.Accepted, only(other.Accepted)...)
	f.Invalid = append(f.Invalid, only(other.Invalid)...)
	for _, row := range only(other.Unset) {
		f.Accepted = append(f.Accepted, vectorRow{Input: row.Text, Why: "zero's text"})
	}
	return f
}

func refused(input, class, why string) vectorRow {
	return vectorRow{Input: input, Error: class, Why: why}
}

func withPrefix(file vectorFile, prefix string) vectorFile {
	if prefix == "" {
		return file
	}
	example := file.Valid[len(file.Valid)-1].Text
	for _, rows := range [][]vectorRow{file.Valid, file.Accepted, file.Invalid, file.Times, file.NoTime} {
		for i, row := range rows {
			rows[i].Text, rows[i].Input = prefix+"_"+row.Text, prefix+"_"+row.Input
			if row.Text == "0" {
				rows[i].Text = ""
			}
		}
	}
	file.Invalid = append(file.Invalid, refused(example, "syntax", "no prefix"), refused("x"+prefix+"_"+example, "syntax", "another prefix"))
	return file
}

// maskedVectors takes the texts from the type, whose secret only it knows. If that
// is the secret of masked.json, the file's cases apply too.
func maskedVectors(plain vectorFile, format *idtype.Description) (vectorFile, error) {
	textOf := func(stored string) string {
		id, _ := format.Scan(stored) // a failure shows when the suite loads the row
		return fmt.Sprint(id)
	}
	file := vectorFile{Valid: []vectorRow{{Int: "0"}}, InvalidIntegers: plain.InvalidIntegers}
	for _, row := range slices.DeleteFunc(plain.Valid, func(row vectorRow) bool { return row.Int == "0" }) {
		text := textOf(row.Int)
		file.Valid = append(file.Valid, vectorRow{Int: row.Int, Text: text})
		changed := []byte(text)
		changed[len(changed)-1] ^= 1
		file.Invalid = append(file.Invalid,
			refused(row.Int, "syntax", "the stored integer"),
			refused(format.Prefix+"_"+row.Int, "syntax", "the stored integer, with the prefix"),
			refused(string(changed), "syntax", "one character changed"))
	}
	published, err := readVectors("masked.json")
	// The empty text is invalid only in a request. In a document it is the unset ID.
	published.Invalid = slices.DeleteFunc(published.Invalid, func(row vectorRow) bool { return row.Input == "" })
	hasPrefix := func(row vectorRow) bool { return row.Prefix == format.Prefix }
	applies := slices.ContainsFunc(published.Valid, hasPrefix) &&
		!slices.ContainsFunc(published.Valid, func(row vectorRow) bool { return hasPrefix(row) && textOf(row.Int) != row.Text })
	return file.with(published, func(row vectorRow) bool { return applies && hasPrefix(row) }), err
}

func oneOfVectors(members []*idtype.Description) (vectorFile, error) {
	file := vectorFile{Valid: []vectorRow{{}}, InvalidIntegers: []vectorRow{{Int: "-1"}}}
	for _, member := range members {
		own, err := vectorsOf(member)
		if err != nil {
			return file, err
		}
		for _, row := range own.Valid {
			if stored := cmp.Or(row.Int, row.UUID); row.Text != "" {
				file.Valid = append(file.Valid, vectorRow{Int: member.Prefix + "_" + stored, Text: row.Text})
				file.Invalid = append(file.Invalid, refused(stored, "syntax", "no prefix"))
			}
		}
	}
	return file, nil
}

func enumVectors(tokens vectorFile, members []idtype.Member) vectorFile {
	file := vectorFile{Valid: []vectorRow{{Int: "0"}}, Invalid: tokens.Invalid, InvalidIntegers: tokens.InvalidIntegers}
	for _, member := range members {
		stored := strconv.FormatInt(member.Stored, 10)
		file.Valid = append(file.Valid, vectorRow{Int: stored, Text: member.Name})
		file.Invalid = append(file.Invalid, refused(stored, "syntax", "the stored integer of "+member.Name))
	}
	for _, token := range tokens.Valid {
		if !slices.ContainsFunc(file.Valid, func(row vectorRow) bool { return row.Int == token.Int }) {
			file.Invalid = append(file.Invalid, refused(token.Text, "range", "no member"))
		}
	}
	// A member's text need not be a Token's name, as "admin" is not.
	file.Invalid = slices.DeleteFunc(file.Invalid, func(row vectorRow) bool {
		return slices.ContainsFunc(file.Valid, func(valid vectorRow) bool { return valid.Text == row.Input })
	})
	return file
}
