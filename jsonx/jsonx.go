// Package jsonx reads and writes JSON that holds IDs, on goccy/go-json.
package jsonx

import gojson "github.com/goccy/go-json"

// Marshal returns the JSON of v, with the same bytes as encoding/json.
func Marshal(v any) ([]byte, error) { return gojson.Marshal(v) }

// Unmarshal reads one JSON value into the pointer v.
func Unmarshal(data []byte, v any) error { return gojson.Unmarshal(data, v) }
