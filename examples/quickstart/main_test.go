package main

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func TestPrintsRelatedRowsWithReadableIDs(t *testing.T) {
	var out bytes.Buffer
	if err := run(&out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`"id": "Acme"`, `"id": "usr_`, `"id": "ord_`, `"id": "lnk_1b"`, `"id": "evt_`, `"status": "in_review"`} {
		if !strings.Contains(out.String(), want) {
			t.Fatalf("no %s in\n%s", want, &out)
		}
	}
	var tenant Tenant
	if err := json.Unmarshal(out.Bytes(), &tenant); err != nil {
		t.Fatal(err)
	}
	order := tenant.Users[0].Orders[0]
	if order.ID.IsZero() || len(order.Events) != 2 || order.Events[0].OrderID != order.ID || order.Events[0].ID == order.Events[1].ID {
		t.Errorf("the order and its events are not related:\n%s", &out)
	}
}
