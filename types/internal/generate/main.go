// Generate writes the shared methods of the types in package types. Run it with go generate.
package main

import (
	"bytes"
	_ "embed"
	"go/format"
	"log"
	"os"
	"text/template"

	"github.com/idmint/idmint/internal/idmethods"
)

var idTypes = []idmethods.Type{
	{Name: "Snowflake44", Integer: true, MaxLen: "maxDecimalLen"},
	{Name: "Token", Integer: true, MaxLen: "maxTokenLen"},
	{Name: "ExtendedToken", Integer: true, MaxLen: "maxTokenLen"},
	{Name: "Suid", Integer: true, MaxLen: "maxSuidLen"},
	{Name: "RONUUID", MaxLen: "maxRONLen"},
	{Name: "Snowflake44Of[E]", Integer: true, Plain: "Snowflake44", MaxLen: "usualPrefixLen+maxDecimalLen"},
	{Name: "SuidOf[E]", Integer: true, Plain: "Suid", MaxLen: "maxPrefixLen+maxSuidLen"},
	{Name: "RONUUIDOf[E]", Plain: "RONUUID", MaxLen: "maxPrefixLen+maxRONLen"},
	{Name: "Masked[E]"},
	{Name: "OneOf[S]"},
}

var fileNames = []string{"methods_gen.go", "methods_jsonv2_gen.go"}

//go:embed files.go.tmpl
var templateText string

func source(fileName string) ([]byte, error) {
	var b bytes.Buffer
	if err := template.Must(template.New("").Parse(templateText)).ExecuteTemplate(&b, fileName, idTypes); err != nil {
		return nil, err
	}
	return format.Source(b.Bytes())
}

func main() {
	for _, name := range fileNames {
		content, err := source(name)
		if err == nil {
			err = os.WriteFile(name, content, 0o666)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}
