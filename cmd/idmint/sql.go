package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/sqlx"
)

const sqliteAdvice = `-- SQLite has no CREATE FUNCTION. A Go program registers the functions on each
-- connection, through the package github.com/idmint/idmint/sqlx.
-- Anywhere else, such as in the sqlite3 shell, this expression decodes a Token:
`

// sqlFlags say what to print, and for which tool.
type sqlFlags struct {
	column, tool             string
	functions, lease         bool
	shard, nodeBits          int
	defaults, removed, roles []string
}

func sqlCommand() *cobra.Command {
	var f sqlFlags
	cmd := &cobra.Command{
		Use:   "sql DIALECT",
		Short: "Print the SQL for functions, the library's tables and key defaults",
		Long: `With no flags, for postgres, and for mysql, which includes MariaDB, this prints a script
that creates the SQL functions. SQLite has no stored functions, so for sqlite it prints a
plain expression that decodes a Token.

The flags choose other SQL, for an application that may not run DDL. All of it is safe to
run again. --for writes it as a migration file.`,
		Example: `  idmint sql postgres | psql -v ON_ERROR_STOP=1 mydb
  idmint sql mysql | mysql mydb
  idmint sql sqlite --column status
  idmint sql postgres --lease --grant app | psql -v ON_ERROR_STOP=1 mydb
  idmint sql postgres --suid-shard 0 --default orders.id --for goose > 00002_idmint.sql`,
		Args:      cobra.ExactArgs(1),
		ValidArgs: []string{string(sqlx.Postgres), string(sqlx.MySQL), string(sqlx.SQLite)},
		RunE: func(cmd *cobra.Command, args []string) error {
			script, err := f.script(cmd, args[0])
			if err == nil {
				cmd.Print(script)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.column, "column", "token", "the column `NAME` in the expression for sqlite")
	flags.BoolVar(&f.functions, "functions", false, "the SQL functions, beside what the other flags choose")
	flags.IntVar(&f.shard, "suid-shard", 0, "the tables of the Suid block store for shard `N`")
	flags.BoolVar(&f.lease, "lease", false, "the tables of the Snowflake44 lease")
	flags.IntVar(&f.nodeBits, "node-bits", 10, "the lease's tables, for `N` node bits")
	flags.StringArrayVar(&f.defaults, "default", nil, "the lease's tables, and a Snowflake44 default for `TABLE.COLUMN`; repeatable")
	flags.StringArrayVar(&f.removed, "remove-default", nil, "the removal of the default of `TABLE.COLUMN`; repeatable")
	flags.StringArrayVar(&f.roles, "grant", nil, "the privileges that `ROLE` needs on those tables; repeatable")
	flags.StringVar(&f.tool, "for", clientTool, "the `TOOL` that will run it: "+toolNames())
	return cmd
}

func (f sqlFlags) script(cmd *cobra.Command, name string) (string, error) {
	dialect, err := sqlx.ParseDialect(name)
	if err != nil {
		return "", fmt.Errorf("unknown dialect %q: use postgres, mysql or sqlite", name)
	}
	format, known := sqlTools[f.tool]
	if !known {
		return "", fmt.Errorf("unknown tool %q: use %s", f.tool, toolNames())
	}
	statements, err := f.statements(cmd, dialect)
	if err != nil {
		return "", err
	}
	functions, noFunctions := sqlx.FunctionsStatements(dialect)
	if noFunctions != nil && len(statements) == 0 && !f.functions && f.tool == clientTool {
		expression, err := sqlx.DecodeTokenSQL(f.column)
		return sqliteAdvice + expression + "\n", err
	}
	switch err := refuseFlags(cmd, "is only for sqlite, with no other flag", "column"); {
	case err != nil:
		return "", err
	case len(statements) > 0 && !f.functions:
		return format(statements), nil
	case f.tool == clientTool: // this script takes a lock, which a migration tool does by itself
		script, err := sqlx.FunctionsScript(dialect)
		return script + format(statements), err
	}
	return format(append(functions, statements...)), noFunctions
}

// statements returns all that the flags choose, apart from the functions.
func (f sqlFlags) statements(cmd *cobra.Command, dialect sqlx.Dialect) (all []string, err error) {
	add := func(statements []string, failed error) {
		if all = append(all, statements...); err == nil {
			err = failed
		}
	}
	// The tools split a file by lines, so a line break in a name could end a statement.
	for _, name := range slices.Concat(f.defaults, f.removed, f.roles) {
		if strings.ContainsFunc(name, unicode.IsControl) {
			return nil, fmt.Errorf("the name %q has a control character", name)
		}
	}
	store, lease := cmd.Flags().Changed("suid-shard"), f.lease || cmd.Flags().Changed("node-bits") || len(f.defaults) > 0
	if store {
		add(sqlx.SuidStoreStatements(dialect, f.shard))
	}
	if lease {
		add(sqlx.SnowflakeLeaseStatements(dialect, sqlx.WithNodeBits(f.nodeBits)))
	}
	if len(f.roles) > 0 && !store && !lease {
		return nil, errors.New("--grant needs --lease, --suid-shard or both")
	}
	for _, role := range f.roles {
		onLease, onStore, failed := sqlx.GrantStatements(dialect, role)
		if store {
			add(onStore, failed)
		}
		if lease {
			add(onLease, failed)
		}
	}
	for _, column := range f.removed {
		_, remove, failed := defaultStatements(dialect, column)
		add(remove, failed)
	}
	for _, column := range f.defaults {
		install, _, failed := defaultStatements(dialect, column)
		add(install, failed)
	}
	return all, err
}

func defaultStatements(dialect sqlx.Dialect, column string) (install, remove []string, err error) {
	dot := strings.LastIndexByte(column, '.')
	if dot < 0 {
		return nil, nil, fmt.Errorf("%q is not TABLE.COLUMN", column)
	}
	return sqlx.DefaultStatements(dialect, column[:dot], column[dot+1:])
}

const clientTool = "client"

// sqlTools write statements so that a tool does not split one at a semicolon inside it.
var sqlTools = map[string]func(statements []string) string{
	clientTool: func(statements []string) (script string) {
		for _, statement := range statements {
			if strings.HasPrefix(statement, "CREATE TRIGGER") { // only MySQL's has its body outside quotes
				script += "DELIMITER //\n" + statement + "\n//\nDELIMITER ;\n\n"
			} else {
				script += statement + ";\n\n"
			}
		}
		return script
	},
	"goose": func(statements []string) string {
		return "-- +goose Up\n" + wrapEach("-- +goose StatementBegin\n", statements, ";\n-- +goose StatementEnd\n\n")
	},
	"golang-migrate": func(statements []string) string { return wrapEach("", statements, ";\n\n") }, // it sends the file whole
	"atlas": func(statements []string) string {
		return `-- atlas:delimiter \n-- end\n` + "\n\n" + wrapEach("", statements, ";\n-- end\n\n")
	},
}

func wrapEach(before string, statements []string, after string) string {
	return before + strings.Join(statements, after+before) + after
}

func toolNames() string { return strings.Join(slices.Sorted(maps.Keys(sqlTools)), ", ") }
