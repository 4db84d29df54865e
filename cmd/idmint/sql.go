package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/sqlx"
)

const sqliteAdvice = `-- SQLite has no CREATE FUNCTION. A Go program registers the functions on each
-- connection, through the package github.com/idmint/idmint/sqlx.
-- Anywhere else, such as in the sqlite3 shell, this expression decodes a Token:
`

func sqlCommand() *cobra.Command {
	var column string
	cmd := &cobra.Command{
		Use:   "sql DIALECT",
		Short: "Print the SQL functions",
		Long: `For postgres, and for mysql, which includes MariaDB, this prints a script that creates
the SQL functions. SQLite has no stored functions, so for sqlite it prints a plain
expression that decodes a Token.`,
		Example: `  idmint sql postgres | psql -v ON_ERROR_STOP=1 mydb
  idmint sql mysql | mysql mydb
  idmint sql sqlite --column status`,
		Args:              withUsage(cobra.ExactArgs(1)),
		ValidArgsFunction: completeFirst(string(sqlx.Postgres), string(sqlx.MySQL), string(sqlx.SQLite)),
		RunE: func(cmd *cobra.Command, args []string) error {
			script, err := sqlScript(cmd, args[0], column)
			if err != nil {
				return err
			}
			_, err = io.WriteString(cmd.OutOrStdout(), script)
			return err
		},
	}
	cmd.Flags().StringVar(&column, "column", "token", "the column `NAME` in the expression for sqlite")
	return cmd
}

func sqlScript(cmd *cobra.Command, name, column string) (string, error) {
	dialect, err := sqlx.ParseDialect(name)
	if err != nil {
		return "", fmt.Errorf("unknown dialect %q: use postgres, mysql or sqlite", name)
	}
	if dialect == sqlx.SQLite {
		expression, err := sqlx.DecodeTokenSQL(column)
		return sqliteAdvice + expression + "\n", err
	}
	if err := refuseFlags(cmd, "is only for sqlite", "column"); err != nil {
		return "", err
	}
	return sqlx.FunctionsScript(dialect)
}
