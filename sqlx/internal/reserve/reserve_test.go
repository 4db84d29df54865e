package reserve

import (
	"context"
	"database/sql"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/idmint/idmint/internal/dialect"
)

func TestOldMySQLServersAreRefused(t *testing.T) {
	for version, want := range map[string]bool{
		"8.0.36-0ubuntu0": true, "9.6.0": true, "10.3.39-MariaDB": true, "5.5.5-10.11.2-MariaDB": true, "11.0.1-MariaDB": true,
		"5.7.44-log": false, "10.1.48-MariaDB": false, "unknown": false,
	} {
		if err := (mysql{}).checkVersion(version); (err == nil) != want {
			t.Errorf("checkVersion(%q) = %v", version, err)
		}
	}
}

func TestEndlessWaitBecomesAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := (&Database{Pool: new(sql.DB)}).NewRefiller()
		err := r.Wait(t.Context(), func(ctx context.Context) error {
			<-ctx.Done()
			return ctx.Err()
		})
		if !errors.Is(err, errReserveTimeout) || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("error = %v, want the timeout and its cause", err)
		}
	})
}

func TestEveryDialectHasABackend(t *testing.T) {
	for _, d := range dialect.All {
		if backends[d] == nil {
			t.Errorf("%s has no backend", d.Name)
		}
	}
}
