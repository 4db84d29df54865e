package ecosystem

import (
	"reflect"
	"testing"

	"github.com/idmint/idmint/ecosystem/internal/testredis"
)

type redisHash[T any] struct {
	Field   T  `redis:"field"`
	Pointer *T `redis:"pointer,omitempty"`
	Nil     *T `redis:"nil,omitempty"`
}

func TestRedis(t *testing.T) { eachKind(t, anyKind.testRedis) }

func (k kind[T]) testRedis(t *testing.T) {
	client, key := testredis.New(t)
	ctx := t.Context()
	for _, id := range k.ids() {
		want := redisHash[T]{Field: id, Pointer: &id}
		check(t, client.HSet(ctx, key, want).Err())
		var got redisHash[T]
		if err := client.HGetAll(ctx, key).Scan(&got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%v came back as %v, %v", id, got, err)
		}
		stored := client.HGet(ctx, key, "field")
		var one T
		if err := stored.Scan(&one); err != nil || one != id || stored.Val() != string(must(id.MarshalBinary())) {
			t.Errorf("%v is stored as %q, and was read as %v, %v", id, stored.Val(), one, err)
		}
	}

	k.readsExactly(t, "text in a hash", k.storedTexts(), func(text string) ([]T, error) {
		check(t, client.HSet(ctx, key, "field", text).Err())
		var got redisHash[T]
		err := client.HMGet(ctx, key, "field").Scan(&got)
		return []T{got.Field}, err
	})
	for _, id := range k.invalid {
		wantRefusal(t, "HSet", client.HSet(ctx, key, redisHash[T]{Field: id}).Err())
	}
}
