package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/kind"
	"github.com/idmint/idmint/cmd/idmint/internal/lines"
	"github.com/idmint/idmint/internal/excerpt"
	"github.com/idmint/idmint/internal/idtype"
)

// No flag takes a secret, as other users of a machine can read a process's arguments.
const secretVariable = "IDMINT_MASK_SECRET"

// inspection is one run of the command.
type inspection struct {
	stored, text, asJSON bool
	prefix, secretFile   string

	kind      *kind.Kind
	anyPrefix bool
	out       *table
	stdout    *bufio.Writer
	stderr    io.Writer
	failed    bool
}

func inspectCommand(stdout *bufio.Writer) *cobra.Command {
	i := inspection{stdout: stdout}
	cmd := &cobra.Command{
		Use:   "inspect KIND [ID...]",
		Short: "Show the text, stored value, time and fields of IDs",
		Long: `Inspect shows the text, the stored value, the time and every field of each ID.
KIND is snowflake44, token, extended-token, suid, ron or masked. An ID may have a
prefix, as in usr_1z4, and so may a stored value, as in the column of a OneOf.
With no ID it reads standard input, one ID a line.

A masked ID needs the mask's secrets, from $IDMINT_MASK_SECRET or --secret-file. The
first line is the first secret. A later line is a time such as 2027-03-01T00:00:00Z
for a rotation, or the word fallback, and then a space and a secret. Write hex: or
base64: before a secret that the program decodes.`,
		Example: `  idmint inspect token HalloWelt Admin
  idmint inspect suid --stored 1091
  idmint inspect masked usr_29c897emjrhktpzqmm8tn0a9bd
  idmint inspect ron --json < ids.txt`,
		Args:      cobra.MinimumNArgs(1),
		ValidArgs: append(kind.Names(), kind.MaskedName),
		RunE:      func(cmd *cobra.Command, args []string) error { return i.run(cmd, args[0], args[1:]) },
	}
	cmd.Flags().BoolVar(&i.stored, "stored", false, "read database values in place of text")
	cmd.Flags().BoolVar(&i.text, "text", false, "read digits as text, where they could be a database value")
	cmd.Flags().StringVar(&i.prefix, "prefix", "", "the `PREFIX` that every text has, such as usr; \"\" for none")
	cmd.Flags().StringVar(&i.secretFile, "secret-file", "", "read the mask's secrets from `FILE` (default $"+secretVariable+")")
	cmd.Flags().BoolVar(&i.asJSON, "json", false, "print one JSON object a line")
	cmd.MarkFlagsMutuallyExclusive("stored", "text")
	_ = cmd.MarkFlagFilename("secret-file") // fails only for an unknown flag
	return cmd
}

func (i *inspection) run(cmd *cobra.Command, kindName string, ids []string) (err error) {
	if i.prefix = strings.TrimSuffix(i.prefix, "_"); i.prefix != "" && !idtype.IsPrefix(i.prefix) {
		return fmt.Errorf("--prefix is %s, not %q", idtype.PrefixRule, excerpt.Of(i.prefix))
	}
	if i.kind, err = i.lookUpKind(cmd, kindName); err != nil {
		return err
	}
	i.anyPrefix = !cmd.Flags().Changed("prefix") && !i.kind.Format.Chosen
	i.out, i.stderr = newTable(i.stdout, i.asJSON), cmd.ErrOrStderr()
	if len(ids) > 0 {
		i.showArguments(ids)
	} else {
		err = i.showList(cmd.InOrStdin())
	}
	if err = cmp.Or(i.flush(), err); err == nil && i.failed {
		return errReported
	}
	return err
}

func (i *inspection) lookUpKind(cmd *cobra.Command, name string) (*kind.Kind, error) {
	if strings.EqualFold(name, kind.MaskedName) {
		return maskedKind(i.secretFile)
	}
	k, err := kind.Lookup(name)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w, or %s, before any ID", err, kind.MaskedName)
	case k.Format.Chosen:
		return k, refuseFlags(cmd, "is not for tokens", "prefix", "secret-file")
	}
	return k, refuseFlags(cmd, "is only for "+kind.MaskedName, "secret-file")
}

func maskedKind(fileName string) (*kind.Kind, error) {
	source, in := secretVariable, io.Reader(strings.NewReader(os.Getenv(secretVariable)))
	if fileName != "" {
		file, err := os.Open(fileName)
		if err != nil {
			return nil, fmt.Errorf("--secret-file: %w", errors.Unwrap(err)) // without the name, which may be the secret itself
		}
		defer file.Close()
		source, in = "--secret-file", file
	} else if os.Getenv(secretVariable) == "" {
		return nil, errors.New("no secret: set " + secretVariable + ", or give --secret-file")
	}
	k, err := kind.Masked(in)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return k, nil
}

func (i *inspection) showArguments(ids []string) {
	for n, id := range ids {
		row, err := i.read(lines.Trim(id))
		i.show("argument", n+1, row, err)
	}
	if !i.failed && !slices.ContainsFunc(ids, func(id string) bool { return !i.hasTwoReadings(id) }) {
		i.report("note: the digits were read as text; if they are database values, add --stored")
	}
}

// hasTwoReadings reports whether input could be both one ID's text and another's stored value.
func (i *inspection) hasTwoReadings(input string) bool {
	textCanBeDigits := i.kind == kind.Suid || i.kind == kind.ExtendedToken
	return textCanBeDigits && !i.stored && !i.text && isDigits(withoutPrefix(input))
}

// withoutPrefix is not for RON text, which can hold an underscore itself.
func withoutPrefix(input string) string {
	if end := strings.LastIndexByte(input, '_'); end >= 0 && idtype.IsPrefix(input[:end]) {
		return input[end+1:]
	}
	return input
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// read reads one ID. Its error names the flag that would make it readable.
func (i *inspection) read(input string) (kind.Row, error) {
	row, err := i.parse(input, i.stored)
	if err == nil {
		return row, nil
	}
	switch _, otherErr := i.parse(input, !i.stored); {
	case otherErr != nil:
		return nil, err
	case i.stored:
		return nil, fmt.Errorf("%w (if it is text, drop --stored)", err)
	}
	return nil, fmt.Errorf("%w (if it is a database value, add --stored)", err)
}

func (i *inspection) parse(input string, stored bool) (kind.Row, error) {
	if i.anyPrefix {
		return i.kind.ReadAnyPrefix(input, stored)
	}
	return i.kind.Read(i.prefix, input, stored)
}

func (i *inspection) show(place string, number int, row kind.Row, err error) {
	if err != nil {
		i.failed = true
		i.report("%s %d: %v", place, number, err)
		return
	}
	i.out.add(row)
}

func (i *inspection) report(format string, args ...any) {
	_ = i.flush() // keeps the two streams in order on a terminal; the last flush returns any error
	fmt.Fprintf(i.stderr, "idmint: "+format+"\n", args...)
}

func (i *inspection) flush() error { return cmp.Or(i.out.Flush(), i.stdout.Flush()) }
