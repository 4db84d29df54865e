package jsonx_test

import (
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/types"
)

func ExampleMarshal() {
	id := types.MustParseSnowflake44("2100917226765523696")
	data, err := jsonx.Marshal([]any{
		id,
		jsonx.Number[types.Snowflake44]{ID: id},
		jsonx.GUID[types.Snowflake44]{ID: id},
	})
	fmt.Println(string(data), err)
	// Output: ["2100917226765523696",2100917226765523696,"00000000-0000-0000-1d27-f5162bdb9af0"] <nil>
}

func ExampleUnmarshal() {
	var order struct {
		Items []struct {
			OwnerID types.Snowflake44 `json:"ownerId"`
		} `json:"items"`
	}
	err := jsonx.Unmarshal([]byte(`{"items":[{"ownerId":"7"},{"ownerId":"-7"}]}`), &order)
	fmt.Println(errors.Is(err, types.ErrRange), err)
	// Output: true items[1].ownerId: invalid Snowflake44 "-7": it is negative
}

func ExampleDecodeArray() {
	in, out := strings.NewReader(`["1Z4", "Suid:100"]`), os.Stdout
	ids := jsonx.DecodeArray[types.Suid](jsonx.NewDecoder(in))
	if err := jsonx.EncodeArray(jsonx.NewEncoder(out), ids); err != nil {
		log.Fatal(err)
	}
	// Output: ["1z4","1b"]
}

func ExampleReadRequest() {
	handler := func(w http.ResponseWriter, r *http.Request) {
		var body struct {
			Role types.Token `json:"role"`
		}
		var fault *jsonx.RequestError
		err := jsonx.ReadRequest(w, r, &body, jsonx.WithMaxBytes(4096))
		switch {
		case err == nil:
			err = jsonx.WriteResponse(w, http.StatusOK, body)
		case errors.As(err, &fault):
			err = jsonx.WriteResponse(w, fault.Status, map[string]string{"error": fault.Error()})
		default:
			w.WriteHeader(http.StatusInternalServerError)
		}
		if err != nil {
			log.Print(err)
		}
	}

	w := httptest.NewRecorder()
	handler(w, httptest.NewRequest(http.MethodPost, "/", strings.NewReader(`{"role":true}`)))
	fmt.Print(w.Code, " ", w.Body)
	// Output: 400 {"error":"role: invalid Token \"true\": it must be a JSON string"}
}

func ExampleSchemaOf() {
	schema := jsonx.SchemaOf[types.Snowflake44]()
	fmt.Println(schema.Type, schema.Pattern, schema.MaxLength, schema.Examples)
	// Output: string ^(0|[1-9][0-9]{0,18})$ 19 [2100917226765523696]
}
