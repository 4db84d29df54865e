package sqlfunc

import (
	"database/sql"
	"database/sql/driver"
	"time"

	"github.com/idmint/idmint/types"
)

// Function is a name and its code for SQLite. Other databases have a file of that name.
type Function struct {
	Name string
	Call func(driver.Value) driver.Value
}

// Functions lists every function.
var Functions = []Function{
	{"fn_DecodeToken", integerFunction(types.Token.String)},
	{"fn_EncodeToken", encodeTokenFunction},
	{"fn_DecodeExtendedToken", integerFunction(types.ExtendedToken.String)},
	{"fn_Snowflake44Time", integerFunction(func(id types.Snowflake44) string { return id.Time().Format(time.DateTime + ".000") })},
	{"fn_SuidText", integerFunction(types.Suid.String)},
	{"fn_RONText", ronTextFunction},
}

func integerFunction[T types.AnyIntegerID](format func(T) string) func(driver.Value) driver.Value {
	return func(stored driver.Value) driver.Value {
		var id sql.Null[T]
		if id.Scan(stored) != nil || !id.Valid {
			return nil
		}
		return format(id.V)
	}
}

func encodeTokenFunction(value driver.Value) driver.Value {
	text, isText := value.(string)
	if id, err := types.ParseToken(text); isText && err == nil {
		return int64(id)
	}
	return nil
}

// ronTextFunction reads only the 36 bytes of dashed hex, as the other databases do.
func ronTextFunction(stored driver.Value) driver.Value {
	text, _ := stored.(string)
	if id, err := types.ParseRONUUID(text); len(text) == 36 && err == nil {
		return id.String()
	}
	return nil
}
