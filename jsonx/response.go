package jsonx

import (
	"errors"
	"fmt"
	"net/http"
)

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
