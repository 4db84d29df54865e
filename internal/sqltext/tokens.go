package sqltext

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type kind int

const (
	literal     kind = iota
	quotation        // a literal in single quotes
	name             // of a table, column or alias; its text has dots and no quotes
	keyword          // or a comma; its text is in upper case
	operator         // made of signs, such as <= or ||
	placeholder      // ? or $1
	parentheses      // round a list, a condition or a subquery
	call             // a name and its parentheses
	branches         // from CASE to END
)

// token is a piece of SQL. The last three kinds have others inside them.
type token struct {
	kind       kind
	text       string
	start, end int // in the SQL; for a call, of its name
	variable   int // of a placeholder, from 0
	inside     []token
}

func (t token) is(word string) bool { return t.kind == keyword && t.text == word }

func (t token) calls(functions ...string) bool {
	return t.kind == call && slices.Contains(functions, strings.ToUpper(t.text))
}

// indexOf returns the place of the first of the keywords, or -1.
func indexOf(tokens []token, words ...string) int {
	return slices.IndexFunc(tokens, func(t token) bool { return slices.ContainsFunc(words, t.is) })
}

// keywords has the words that could be taken for a table, a column or an alias.
var keywords = strings.Fields(`SELECT DISTINCT FROM JOIN UPDATE DELETE INTO USING SET WHERE ON HAVING GROUP ORDER
	LIMIT OFFSET FOR UNION INTERSECT EXCEPT RETURNING VALUES WINDOW AS BY AND OR NOT IN IS LIKE ILIKE BETWEEN CASE WHEN
	THEN ELSE NULL LEFT RIGHT INNER OUTER CROSS FULL NATURAL LATERAL ONLY IGNORE REPLACE LOW_PRIORITY MATERIALIZED`)

// phrases joins two words into the keyword that treats its operands in the same way.
var phrases = map[[2]string]string{
	{"NOT", "IN"}: "IN", {"NOT", "LIKE"}: "LIKE", {"NOT", "ILIKE"}: "LIKE", {"NOT", "BETWEEN"}: "BETWEEN",
	{"AS", "NOT"}: "AS", {"AS", "MATERIALIZED"}: "AS", {"IS", "NOT"}: "IS", {"IS", "DISTINCT"}: "IS", {"IS", "FROM"}: "IS",
	{"FOR", "UPDATE"}: "FOR", {"DO", "UPDATE"}: "SET", {"KEY", "UPDATE"}: "SET",
}

var dollarQuote = regexp.MustCompile(`^\$\w*\$`) // PostgreSQL's

type lexer struct {
	sql     string
	at      int
	isMySQL bool // a backslash escapes a quote, and # starts a comment

	marks    int  // how many ? it has met
	numbered int  // the highest placeholder like $1; if there is one, ? is an operator
	misread  bool // a quote is not closed, or a backslash is outside quotes
}

// tokens reads up to the end of the SQL, or up to and including closer.
func (l *lexer) tokens(closer string) (tokens []token) {
	for l.skipSpace(); l.at < len(l.sql); l.skipSpace() {
		t, previous, earlier := l.next(), at(tokens, len(tokens)-1), at(tokens, len(tokens)-2)
		switch {
		case strings.EqualFold(l.sql[t.start:t.end], closer):
			return tokens
		case t.is("CASE"):
			t.kind, t.inside = branches, l.tokens("END")
		case t.is("UNION") && len(tokens) == 1 && previous.kind == parentheses:
			tokens = previous.inside
		case t.kind == parentheses && (previous.is("UNION") || earlier.is("UNION") && previous.kind == name || earlier.is("INTO") && previous.kind == call):
			tokens = append(tokens, l.tokens(")")...) // a query of a union or an insert means the same without its parentheses
			continue
		case t.kind == parentheses && previous.kind == name:
			t, tokens = previous, tokens[:len(tokens)-1]
			t.kind, t.inside = call, l.tokens(")")
		case t.kind == parentheses:
			t.inside = l.tokens(")")
		case t.kind == keyword && t.text != ",":
			if phrase, ok := phrases[[2]string{strings.ToUpper(previous.text), t.text}]; ok {
				t.text, tokens = phrase, tokens[:len(tokens)-1]
			}
		}
		tokens = append(tokens, t)
	}
	return tokens
}

// at returns a literal if there is no such token.
func at(tokens []token, i int) token {
	if i < 0 || i >= len(tokens) {
		return token{}
	}
	return tokens[i]
}

func (l *lexer) skipSpace() {
	for l.take(isSpace); l.commentCloser() != ""; l.take(isSpace) {
		l.skipPast(2, l.commentCloser())
	}
}

func (l *lexer) skipPast(openerLen int, closer string) {
	_, rest, _ := strings.Cut(l.sql[l.at+openerLen:], closer)
	l.at = len(l.sql) - len(rest)
}

// commentCloser returns "" if no comment starts here.
func (l *lexer) commentCloser() string {
	switch opener := l.sql[l.at:min(l.at+2, len(l.sql))]; {
	case opener == "--", opener == "# " && l.isMySQL:
		return "\n"
	case opener == "/*":
		return "*/"
	}
	return ""
}

func (l *lexer) next() token {
	t := token{start: l.at}
	switch c := l.sql[l.at]; {
	case c == '\'':
		t.kind, t.text = quotation, "'"+l.quoted()+"'"
	case c == '$' && l.at+1 < len(l.sql) && isDigit(l.sql[l.at+1]) && l.sql[l.at+1] != '0':
		l.at++
		number, _ := strconv.Atoi(l.take(isDigit))
		t.kind, t.variable, l.numbered = placeholder, number-1, max(l.numbered, number)
	case c == '$' && dollarQuote.MatchString(l.sql[l.at:]):
		quote := dollarQuote.FindString(l.sql[l.at:])
		l.skipPast(len(quote), quote)
	case isDigit(c):
		t.text = l.take(isWordByte)
	case isWordByte(c) || isNameQuote(c):
		t.kind, t.text = name, l.name()
		if word := strings.ToUpper(l.sql[t.start:l.at]); slices.Contains(keywords, word) {
			t.kind, t.text = keyword, word
		}
	case isSign(c):
		t.kind, t.text = operator, l.take(func(c byte) bool { return isSign(c) && l.commentCloser() == "" })
	default:
		l.at++
		switch c {
		case '?':
			t.kind, t.text, t.variable = placeholder, "?", l.marks
			l.marks++
		case '(':
			t.kind = parentheses
		case ',':
			t.kind, t.text = keyword, ","
		case '\\':
			l.misread = true
		}
	}
	t.end = l.at
	return t
}

func (l *lexer) name() (text string) {
	switch {
	case l.at == len(l.sql):
	case isNameQuote(l.sql[l.at]):
		text = l.quoted()
	case l.sql[l.at] == '*':
		l.at++
		text = "*"
	default:
		text = l.take(isWordByte)
	}
	if !strings.HasPrefix(l.sql[l.at:], ".") {
		return text
	}
	l.at++
	return text + "." + l.name()
}

// quoted returns the text between two quotes, with its escapes as they are.
func (l *lexer) quoted() string {
	quote, start := l.sql[l.at], l.at+1
	for l.at = start; l.at < len(l.sql); l.at++ {
		switch c := l.sql[l.at]; {
		case c == '\\' && l.isMySQL, c == quote && l.at+1 < len(l.sql) && l.sql[l.at+1] == quote:
			l.at++
		case c == quote:
			l.at++
			return l.sql[start : l.at-1]
		}
	}
	l.at, l.misread = len(l.sql), true
	return ""
}

func (l *lexer) take(accept func(byte) bool) string {
	start := l.at
	for l.at < len(l.sql) && accept(l.sql[l.at]) {
		l.at++
	}
	return l.sql[start:l.at]
}

func isSpace(c byte) bool     { return c <= ' ' }
func isDigit(c byte) bool     { return '0' <= c && c <= '9' }
func isNameQuote(c byte) bool { return c == '"' || c == '`' }
func isSign(c byte) bool      { return strings.IndexByte("<>=!+-*/%|&^~:@#", c) >= 0 }

func isWordByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || isDigit(c) || c == '_' || c == '$' || c >= 0x80
}
