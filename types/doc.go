// Package types holds idmint's IDs and their generators. It does no I/O.
//
//	Type           Size      Text                 Made by
//	Snowflake44    63 bits   2100917226765523696  a clock and a random number
//	Suid           53 bits   1z4                  counting through reserved blocks
//	Token          60 bits   HalloWelt            a person
//	ExtendedToken  60 bits   Utf8                 a person
//	RONUUID        128 bits  1CQAneD+replica      a clock, a name or a hash
//
// Most models use one of these through a type of their own:
//
//	Snowflake44Of[E], SuidOf[E], RONUUIDOf[E]   usr_2100917226765523696
//	Masked[E], which hides a Snowflake44        usr_29c897emjrhktpzqmm8tn0a9bd
//	an enum, which "idmint enum" writes         InReview
//
// [Parse] reads any of them.
//
// Every ID is a small comparable value that is readable in JSON and compact in
// a database. Every valid value has exactly one text, and the zero value is
// valid. The types have the same methods, which follow the same rules:
//
//   - Bad input gives an [*Error] that wraps [ErrSyntax] or [ErrRange], and
//     leaves the receiver as it was. Nothing is trimmed, truncated or rounded.
//   - A Go conversion can make an invalid value, such as Token(-1). String
//     prints it that way; Value and every marshaler return ErrRange.
//   - SQL NULL and an empty form field set an ID to zero. JSON null leaves it alone.
//
// Name a type with an alias, as in "type UserID = types.SuidOf[User]". A defined
// type loses the methods, and idmintvet reports it.
//
// Methods such as Bind, ScanRedis and ValidatorValue are for other libraries to call.
package types
