// Package jsonx reads and writes JSON that holds IDs, on goccy/go-json.
//
// The IDs of package types work with any JSON library. This one writes the
// same bytes as encoding/json of Go 1.27, in less time, and adds what an API needs:
//
//   - A bad ID or a wrong type gives a [*PathError] that says where it is.
//   - A number read into an interface is a json.Number, and is never rounded.
//   - [Number] and [GUID] are the forms that .NET and Java peers expect.
//   - [Encoder] and [Decoder] stream in constant memory.
//   - [ReadRequest] and [WriteResponse] handle HTTP bodies. A missing ID is a 400.
//   - [SchemaOf] describes an ID for OpenAPI.
package jsonx
