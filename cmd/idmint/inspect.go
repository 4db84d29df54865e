package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/idlist"
	"github.com/idmint/idmint/cmd/idmint/internal/kind"
	"github.com/idmint/idmint/cmd/idmint/internal/table"
)

func inspectCommand() *cobra.Command {
	var flags kindFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect KIND [ID...]",
		Short: "Show the text, stored value, time and fields of IDs",
		Long: `Inspect shows the text, the stored value, the time and every field of each ID.
KIND is snowflake44, token, extended-token, suid, ron or masked. An ID may have a
prefix, as in usr_1z4.

A masked ID needs the mask's secrets, from $IDMINT_MASK_SECRET or --secret-file. The
first line is the first secret. Each later line is a rotation: a time such as
2027-03-01T00:00:00Z, a space and a secret. Write hex: or base64: before a secret
that the program decodes.

With no ID it reads standard input, one ID a line. A bad line is reported with its
number, the rest go on, and the exit status is 1. Put -- before a name that
starts with a dash.`,
		Example: `  idmint inspect snowflake44 2100917226765523696
  idmint inspect token HalloWelt Admin
  idmint inspect suid --stored 1091
  idmint inspect masked usr_29c897emjrhktpzqmm8tn0a9bd
  idmint inspect masked --prefix usr --stored 2100917226765523696
  idmint inspect ron --json < ids.txt`,
		Args:              withUsage(cobra.MinimumNArgs(1)),
		ValidArgsFunction: completeFirst(append(kind.Names(), kind.MaskedName)...),
		RunE: func(cmd *cobra.Command, args []string) error {
			reader, err := flags.reader(cmd, args[0])
			if err != nil {
				return err
			}
			i := inspection{
				reader: reader,
				out:    table.NewWriter(cmd.OutOrStdout(), reader.kind.Columns, asJSON),
				stderr: cmd.ErrOrStderr(),
			}
			if len(args) > 1 {
				return i.finish(i.showArguments(args[1:]))
			}
			return i.finish(i.showLines(cmd.InOrStdin()))
		},
	}
	cmd.SetFlagErrorFunc(idFlagError)
	flags.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	return cmd
}

// inspection is one run of the command. Its methods return only errors that end it.
type inspection struct {
	reader idReader
	out    *table.Writer
	stderr io.Writer
	failed bool
}

func (i *inspection) showArguments(ids []string) error {
	for n, id := range ids {
		row, err := i.reader.argument(id)
		if err := i.show("argument", n+1, row, err); err != nil {
			return err
		}
	}
	return nil
}

func (i *inspection) showLines(in io.Reader) error {
	for line, err := range idlist.Lines(flushingReader{in, i.out}) {
		if err != nil {
			return err
		}
		var row table.Row
		switch text := idlist.Trim(line.Text); {
		case line.TooLong:
			err = fmt.Errorf("%q is over %d bytes long: put one ID on each line", fmt.Sprintf("%.32s...", text), idlist.MaxLineBytes)
		case text == "":
			continue
		default:
			row, err = i.reader.cell(text)
		}
		if err := i.show("line", line.Number, row, err); err != nil {
			return err
		}
	}
	return nil
}

func (i *inspection) show(place string, number int, row table.Row, problem error) error {
	if problem == nil {
		return i.out.Write(row)
	}
	i.failed = true
	err := i.out.Flush() // keeps the two streams in order on a terminal
	fmt.Fprintf(i.stderr, "idmint: %s %d: %v\n", place, number, problem)
	return err
}

func (i *inspection) finish(err error) error {
	if err := cmp.Or(err, i.out.Flush()); err != nil {
		return err
	}
	if doubt := i.reader.doubt(); doubt != "" {
		fmt.Fprintln(i.stderr, "idmint: note:", doubt)
	}
	if i.failed {
		return errReported
	}
	return nil
}

// flushingReader shows the answers so far before it waits for more input.
type flushingReader struct {
	in  io.Reader
	out *table.Writer
}

func (r flushingReader) Read(p []byte) (int, error) {
	if err := r.out.Flush(); err != nil {
		return 0, err
	}
	return r.in.Read(p)
}
