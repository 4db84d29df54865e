// Package types holds idmint's IDs and their generators. It does no I/O.
//
//	Type           Size      Text                 Made by
//	Snowflake44    63 bits   2100917226765523696  a clock and a random number
//	Suid           53 bits   1z4                  counting through reserved blocks
//	Token          60 bits   HalloWelt            a person
//	ExtendedToken  60 bits   Utf8                 a person
//	RONUUID        128 bits  1CQAneD+replica      a clock, a name or a hash
//
// Most models use one of these through a type of their own, named by an alias as
// [Entity] shows. A defined type loses the methods, and idmintvet reports it.
//
//	Snowflake44Of[E], SuidOf[E], RONUUIDOf[E]   usr_2100917226765523696
//	Masked[E], which hides a Snowflake44        usr_29c897emjrhktpzqmm8tn0a9bd
//	OneOf[S], an ID of any of several entities  the text of that ID
//	an enum, which "idmint enum" writes         in_review
//
// [Parse] reads any of them. Each is a small comparable value with exactly one text.
//
// # Methods
//
// The types have the same methods: those of [AnyID], their decoders, Scan, and Compare,
// which orders IDs as a database does and enums as declared. The rest, such as Bind and
// ScanRedis, are for other libraries to call. All follow the same rules:
//
//   - Bad input gives an [*Error] that wraps [ErrSyntax] or [ErrRange], and
//     leaves the receiver as it was. Nothing is trimmed, truncated or rounded.
//   - Zero means unset, except in a token. A document may hold it, and a request may not.
//   - A Go conversion can make an invalid value, such as Token(-1). String
//     prints it that way; Value and every marshaler return an error.
//   - Scan reads the stored value, and not the text. SQL NULL and an empty form field
//     set an ID to zero. JSON null leaves it alone.
package types
