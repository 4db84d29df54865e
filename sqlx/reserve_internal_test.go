package sqlx

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestOldMySQLServersAreRefused(t *testing.T) {
	for version, want := range map[string]bool{
		"8.0.36-0ubuntu0": true, "9.6.0": true, "10.3.39-MariaDB": true, "5.5.5-10.11.2-MariaDB": true, "11.0.1-MariaDB": true,
		"5.7.44-log": false, "10.1.48-MariaDB": false, "unknown": false,
	} {
		if err := checkMySQLVersion(version); (err == nil) != want {
			t.Errorf("checkMySQLVersion(%q) = %v", version, err)
		}
	}
}

func TestEndlessWaitBecomesAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := refiller{turn: newTurn()}
		err := r.wait(t.Context(), func(ctx context.Context) error {
			<-ctx.Done()
			return ctx.Err()
		})
		if !errors.Is(err, errReserveTimeout) || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("error = %v, want the timeout and its cause", err)
		}
	})
}

func TestDefaultSpansGrowWithAge(t *testing.T) {
	config, err := newLeaseConfig(nil)
	if err != nil {
		t.Fatal(err)
	}
	for age, want := range map[time.Duration]time.Duration{0: 5 * time.Second, 20 * time.Second: 20 * time.Second, time.Hour: time.Minute} {
		if got := config.spanLength(age); got != want {
			t.Errorf("at age %v the span is %v, want %v", age, got, want)
		}
	}
}
