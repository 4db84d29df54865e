package jsonx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/idmint/idmint/internal/excerpt"
)

// DefaultMaxBytes is the size limit of [ReadRequest]: 1 MiB.
const DefaultMaxBytes = 1 << 20

// A RequestOption configures [ReadRequest].
type RequestOption func(*requestConfig)

type requestConfig struct {
	maxBytes              int64
	disallowUnknownFields bool
}

// WithMaxBytes replaces [DefaultMaxBytes].
func WithMaxBytes(n int64) RequestOption { return func(c *requestConfig) { c.maxBytes = n } }

// DisallowUnknownFields refuses a name that matches no field of a struct.
func DisallowUnknownFields() RequestOption {
	return func(c *requestConfig) { c.disallowUnknownFields = true }
}

// ReadRequest reads r's body into the pointer v, as [Unmarshal] does. The body
// must be one JSON value in UTF-8, with or without a byte order mark, nested at
// most 10,000 deep. Its Content-Type is not checked.
//
// Every ID must be set, except in a field that is a pointer, is tagged omitzero or
// omitempty, or is filled by the GORM plugin. A Token or enum field may be unset. No
// pointer, list or map may hold an unset ID or enum.
//
// A fault of the client is a [*RequestError], and any other error is the
// server's. Nothing is written to w: it is needed only to close the connection
// after a body that is too large.
func ReadRequest(w http.ResponseWriter, r *http.Request, v any, opts ...RequestOption) error {
	config := requestConfig{maxBytes: DefaultMaxBytes}
	for _, opt := range opts {
		if opt != nil {
			opt(&config)
		}
	}
	if config.maxBytes <= 0 {
		return fmt.Errorf("jsonx: the size limit must be positive, not %d", config.maxBytes)
	}
	body, err := readBody(w, r, config.maxBytes)
	if err != nil {
		return err
	}
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	if err := checkText(body); err != nil {
		return &RequestError{http.StatusBadRequest, err}
	}
	err = unmarshal(body, v, config.disallowUnknownFields, nil)
	if err == nil {
		err = checkParts(v, requireSet)
	}
	if err == nil || errors.Is(err, errBadTarget) {
		return err
	}
	return &RequestError{http.StatusBadRequest, err}
}

func readBody(w http.ResponseWriter, r *http.Request, maxBytes int64) ([]byte, error) {
	if coding := r.Header.Get("Content-Encoding"); coding != "" && !strings.EqualFold(coding, "identity") {
		return nil, &RequestError{http.StatusUnsupportedMediaType, fmt.Errorf("the Content-Encoding %q is not supported", excerpt.Of(coding))}
	}
	if r.ContentLength > maxBytes {
		return nil, tooLarge(maxBytes)
	}
	if r.Body == nil {
		return nil, nil
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBytes))
	var overLimit *http.MaxBytesError
	switch {
	case err == nil || errors.Is(err, http.ErrBodyReadAfterClose):
		return body, err
	case errors.As(err, &overLimit):
		return nil, tooLarge(overLimit.Limit)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, &RequestError{http.StatusRequestTimeout, errors.New("the request body did not arrive in time")}
	}
	return nil, &RequestError{http.StatusBadRequest, fmt.Errorf("cannot read the request body: %w", err)}
}

func tooLarge(maxBytes int64) error {
	return &RequestError{http.StatusRequestEntityTooLarge, fmt.Errorf("the request body is larger than %d bytes", maxBytes)}
}

// checkText refuses other encodings, whose letters a decoder would silently
// replace with U+FFFD.
func checkText(body []byte) error {
	switch {
	case len(bytes.TrimLeft(body, whitespace)) == 0:
		return errors.New("the request body is empty")
	case !utf8.Valid(body) || bytes.IndexByte(body, 0) >= 0: // UTF-16 has zero bytes
		return errors.New("the request body is not UTF-8 text")
	}
	return nil
}

// RequestError is a fault of the client. Its message is meant for the client.
type RequestError struct {
	Status int // 400, 408, 413 or 415
	Err    error
}

// Error returns Err's message, without its middle if it is over 1,000 bytes: it
// may quote the whole body.
func (e *RequestError) Error() string {
	const half = 500
	message := e.Err.Error()
	if len(message) <= 2*half {
		return message
	}
	return strings.ToValidUTF8(message[:half]+"..."+message[len(message)-half:], "")
}

// Unwrap returns Err.
func (e *RequestError) Unwrap() error { return e.Err }

// WriteResponse answers with the status and the JSON of v, or with no body for 204
// and 304. It keeps a Content-Type that is already set. If v cannot be marshaled,
// it answers 500 with no detail, and returns the cause for the log.
func WriteResponse(w http.ResponseWriter, status int, v any) error {
	if status == http.StatusNoContent || status == http.StatusNotModified {
		w.WriteHeader(status)
		return nil
	}
	body, err := Marshal(v)
	if status < 200 || status > 599 {
		err = fmt.Errorf("jsonx: %d is not a final HTTP status", status)
	}
	if err != nil {
		status, body = http.StatusInternalServerError, []byte(`{"error":"internal server error"}`)
	}
	if err != nil || w.Header().Get("Content-Type") == "" {
		w.Header().Set("Content-Type", "application/json")
	}
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, writeErr := w.Write(append(body, '\n'))
	return errors.Join(err, writeErr)
}
