package sqlx

import (
	"testing"
	"time"
)

func TestDefaultSpansGrowWithAge(t *testing.T) {
	config, err := newLeaseConfig([]LeaseOption{nil})
	if err != nil {
		t.Fatal(err)
	}
	for age, want := range map[time.Duration]time.Duration{0: 5 * time.Second, 20 * time.Second: 20 * time.Second, time.Hour: time.Minute} {
		if got := config.spanLength(age); got != want {
			t.Errorf("at age %v the span is %v, want %v", age, got, want)
		}
	}
}
