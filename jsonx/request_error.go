package jsonx

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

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

// blame makes a decoding error the client's, unless no JSON could have fitted.
func blame(err error) error {
	var malformed *json.SyntaxError
	switch {
	case err == nil, errors.Is(err, errBadTarget):
		return err
	case errors.As(err, &malformed):
		err = fmt.Errorf("malformed JSON at byte %d: %w", malformed.Offset, err)
	}
	return &RequestError{http.StatusBadRequest, err}
}
