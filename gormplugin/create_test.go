package gormplugin_test

import (
	"reflect"
	"testing"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
)

func (s suite[K]) createScenarios() []scenario {
	return []scenario{
		{"struct", func(t *testing.T) { s.wantUsers(t, s.create(t, s.user())) }},
		{"a given key is kept", func(t *testing.T) {
			key := s.unusedKey(t)
			u := s.create(t, user[K]{ID: key, Name: s.name()})
			s.wantKey(t, "users", u.Name, key)
		}},
		{"slice", func(t *testing.T) {
			byPointer, byValue := s.users(3), s.users(3)
			byPointer[1].ID = s.unusedKey(t)
			check(t, s.db.Create(&byPointer).Error)
			check(t, s.db.Create(byValue).Error)
			s.wantUsers(t, append(byPointer, byValue...)...)
		}},
		{"pointer slice", func(t *testing.T) {
			a, b := s.user(), s.user()
			check(t, s.db.Create([]*user[K]{&a, &b}).Error)
			s.wantUsers(t, a, b)
		}},
		{"nil in a pointer slice", func(t *testing.T) {
			wantErrorIs(t, s.db.Create([]*company[K]{{ID: s.key()}, nil}).Error, gorm.ErrInvalidData)
		}},
		{"array", func(t *testing.T) {
			users := [2]user[K]{s.user(), s.user()}
			check(t, s.db.Create(&users).Error)
			s.wantUsers(t, users[:]...)
		}},
		{"maps", s.testMaps},
		{"CreateInBatches", func(t *testing.T) {
			users := s.users(300) // more than one block
			check(t, s.db.CreateInBatches(&users, 70).Error)
			s.wantUsers(t, users[0], users[69], users[70], users[255], users[256], users[299])
		}},
		{"Save", func(t *testing.T) {
			u := s.user()
			check(t, s.db.Save(&u).Error)
			first := u.ID
			u.Age = 7
			check(t, s.db.Save(&u).Error)
			s.wantKey(t, "users", u.Name, first)
		}},
		{"Save of old and new rows", func(t *testing.T) {
			users := []user[K]{s.user(), s.create(t, s.user()), s.user()}
			users[1].Name = s.name()
			result := s.db.Save(&users)
			check(t, result.Error)
			s.wantUsers(t, users...)
			want := int64(3)
			if s.database.Engine == testdb.MySQL {
				want++ // with no RETURNING, an update counts twice
			}
			equal(t, "RowsAffected", result.RowsAffected, want)
		}},
		{"FirstOrCreate", func(t *testing.T) {
			name := s.name()
			var created, found user[K]
			check(t, s.db.Where(user[K]{Name: name}).Attrs(user[K]{ID: s.key()}).FirstOrCreate(&created).Error)
			check(t, s.db.Where(user[K]{Name: name}).FirstOrCreate(&found).Error)
			s.wantUsers(t, created, found)
		}},
		{"Select keeps the key", func(t *testing.T) {
			columns := append(make([]string, 0, 2), "Name")
			u := s.user()
			u.Age = 9
			check(t, s.db.Select(columns).Create(&u).Error)
			s.wantUsers(t, u)
			equal(t, "the caller's spare capacity", columns[:2][1], "")
			equal(t, "rows with the column that was left out", count(t, s.db.Model(&u).Where("id = ? AND age = 9", u.ID)), 0)
		}},
		{"Omit", func(t *testing.T) {
			u := s.user()
			check(t, s.db.Omit("Age").Create(&u).Error)
			s.wantUsers(t, u)

			keyless := user[K]{Name: s.name()}
			equal(t, "refused", s.db.Omit("ID").Create(&keyless).Error != nil, s.refusesNullKey())
			check(t, s.db.Exec("DELETE FROM users WHERE id IS NULL").Error)
			equal(t, "the omitted key", keyless.ID, *new(K))
		}},
		{"a table with no model refuses a NULL key", func(t *testing.T) {
			err := s.db.Table("companies").Create(map[string]any{"name": s.name()}).Error
			equal(t, "refused", err != nil, s.refusesNullKey())
		}},
		{"generics", func(t *testing.T) {
			u, users := s.user(), s.users(3)
			check(t, gorm.G[user[K]](s.db).Create(t.Context(), &u))
			check(t, gorm.G[user[K]](s.db).CreateInBatches(t.Context(), &users, 2))
			s.wantUsers(t, append(users, u)...)
			found, err := gorm.G[user[K]](s.db).Where("id = ?", u.ID).First(t.Context())
			check(t, err)
			equal(t, "name", found.Name, u.Name)
		}},
		{"base model", func(t *testing.T) {
			a := article[K]{Model: gormplugin.Model[K]{ID: s.key()}, Name: s.name()}
			check(t, s.db.Create(&a).Error)
			equal(t, "CreatedAt is set", a.CreatedAt.IsZero(), false)
			check(t, s.db.Delete(&a).Error)
			wantErrorIs(t, s.db.First(&article[K]{}, a.ID).Error, gorm.ErrRecordNotFound)
			s.wantKey(t, "articles", a.Name, a.ID) // the delete was soft

			maps := []map[string]any{{"ID": s.key(), "Name": s.name()}, {"ID": s.key(), "Name": s.name()}}
			check(t, s.db.Model(&article[K]{}).Create(maps).Error)
			s.wantKey(t, "articles", maps[1]["Name"].(string), maps[1]["ID"].(K))
		}},
		{"pointer keys", func(t *testing.T) {
			first, second := s.key(), s.key()
			rows := []pointerKeyed[K]{{ID: &first, Name: s.name()}, {ID: &second, Name: s.name()}}
			if s.generated() {
				rows = append(rows, pointerKeyed[K]{Name: s.name()}, pointerKeyed[K]{ID: &first, Name: s.name()})
			}
			check(t, s.db.Create(&rows).Error)
			for _, row := range rows {
				s.wantKey(t, "pointer_keyed", row.Name, *row.ID)
			}
		}},
		{"a composite key is not invented", func(t *testing.T) {
			given := seat[K]{RoomID: s.unusedKey(t), Number: 1}
			check(t, s.db.Create(&given).Error)
			equal(t, "rows", count(t, s.db.Model(&seat[K]{}).Where(&given)), 1)

			empty := seat[K]{Number: 2}
			if err := s.db.Create(&empty).Error; s.generated() {
				check(t, err)
			} else {
				wantErrorIs(t, err, gorm.ErrPrimaryKeyRequired)
			}
			equal(t, "the empty part", empty.RoomID, *new(K))
		}},
		{"a value that cannot be changed", func(t *testing.T) {
			want := gorm.ErrInvalidValue
			if !s.generated() {
				want = gorm.ErrPrimaryKeyRequired
			}
			name := s.name()
			wantErrorIs(t, s.db.Create(company[K]{Name: name}).Error, want)
			wantErrorIs(t, s.db.Create([1]company[K]{{Name: name}}).Error, want)
			wantErrorIs(t, s.db.Model(&company[K]{}).Create(map[string]any(nil)).Error, want)
			s.wantNoRow(t, "companies", name)
		}},
	}
}

func (s suite[K]) testMaps(t *testing.T) {
	newMap := func(keyName string) map[string]any {
		if keyName == "" && s.generated() {
			return map[string]any{"Name": s.name()}
		}
		if keyName == "" {
			keyName = "id"
		}
		return map[string]any{keyName: s.key(), "Name": s.name()}
	}
	one, byPointer := newMap(""), newMap("ID")
	many, manyByPointer := []map[string]any{newMap(""), newMap("ID"), newMap("id")}, []map[string]any{newMap(""), newMap("id")}
	for _, value := range []any{one, &byPointer, many, &manyByPointer} {
		check(t, s.db.Model(&user[K]{}).Create(value).Error)
	}
	for _, m := range append(append(many, manyByPointer...), one, byPointer) {
		key, ok := m["id"].(K)
		if !ok {
			key, _ = m["ID"].(K)
		}
		equal(t, "entries in the map", len(m), 2)
		s.wantKey(t, "users", m["Name"].(string), key)
	}
}

// refusesNullKey is false only where the column is GORM's choice, and SQLite's.
func (s suite[K]) refusesNullKey() bool { return !isUUID[K]() || s.database.Engine != testdb.SQLite }

func isUUID[K gormplugin.AnyKey]() bool { return reflect.TypeFor[K]() == reflect.TypeFor[uuid.UUID]() }
