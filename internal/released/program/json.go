package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/idmint/idmint/conformance"
	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/types"
)

type document struct {
	ID      types.Snowflake44             `json:"id"`
	Links   []types.Suid                  `json:"links"`
	Event   *types.RONUUID                `json:"event"`
	ByToken map[types.Token]int           `json:"byToken"`
	Number  jsonx.Number[types.Suid]      `json:"number"`
	GUID    jsonx.GUID[types.Snowflake44] `json:"guid"`
}

func useJSON() {
	sent := document{
		ID: aFlake, Links: []types.Suid{aSuid, 0}, Event: &anEvent, ByToken: map[types.Token]int{aToken: 1},
		Number: jsonx.Number[types.Suid]{ID: aSuid}, GUID: jsonx.GUID[types.Snowflake44]{ID: aFlake},
	}
	text := must(jsonx.Marshal(sent))
	var received document
	check(jsonx.Unmarshal(text, &received))
	fmt.Println(string(text))
	check(jsonx.NewEncoder(os.Stdout).Encode(received))

	var located *jsonx.PathError
	err := jsonx.Unmarshal([]byte(`{"links":["1b","?"]}`), &received)
	fmt.Println(errors.As(err, &located), located.Path, errors.Is(err, types.ErrSyntax))

	decoder := jsonx.NewDecoder(strings.NewReader(`["1b","2b"]`))
	decoder.DisallowUnknownFields()
	check(jsonx.EncodeArray(jsonx.NewEncoder(os.Stdout), jsonx.DecodeArray[types.Suid](decoder)))

	for _, limit := range []int64{jsonx.DefaultMaxBytes, 4} {
		request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(`{"unknown":1}`))
		request.Header.Set("Content-Type", "application/json")
		response := httptest.NewRecorder()
		err := jsonx.ReadRequest(response, request, &received, jsonx.WithMaxBytes(limit), jsonx.DisallowUnknownFields())
		var refused *jsonx.RequestError
		fmt.Println(errors.As(err, &refused))
		check(jsonx.WriteResponse(response, refused.Status, aSuid))
		fmt.Printf("%d %s %q\n", response.Code, response.Header().Get("Content-Type"), response.Body)
	}
	check(conformance.TestJSON(jsonx.Marshal, jsonx.Unmarshal))
}
