package database

import (
	"database/sql"
	"errors"
	"net/url"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

func openPostgres(address *url.URL) (*sql.DB, error) {
	address.Scheme = "postgres"
	config, err := pgx.ParseConfig(address.String())
	var parseError *pgconn.ParseConfigError
	if errors.As(err, &parseError) {
		// pgx quotes the DSN, and does not hide a password in its query.
		parseError.ConnString = ""
		return nil, errors.New(strings.TrimPrefix(parseError.Error(), "cannot parse ``: "))
	}
	if err != nil {
		return nil, err
	}
	return stdlib.OpenDB(*config), nil
}

func openMySQL(address *url.URL) (*sql.DB, error) {
	user := address.User.Username()
	password, _ := address.User.Password()
	// The driver sends a parameter that it does not know to the server, in a SET.
	query := address.Query()
	for name, values := range query {
		switch strings.ToLower(name) {
		case "user":
			user = values[0]
			query.Del(name)
		case "password":
			password = values[0]
			query.Del(name)
		case "strict": // ParseDSN would panic
			return nil, errors.New("the MySQL driver has no parameter strict")
		}
	}
	// The driver splits a list of character sets without unescaping it.
	config, err := mysql.ParseDSN("tcp(" + address.Host + ")/?" + strings.ReplaceAll(query.Encode(), "%2C", ","))
	if err != nil {
		return nil, err
	}
	config.User, config.Passwd, config.DBName = user, password, strings.TrimPrefix(address.Path, "/")
	if config.DBName == "" {
		return nil, errors.New("it names no database: write " + mysqlForm)
	}
	config.Logger = &mysql.NopLogger{} // failures reach the command's own log
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}
