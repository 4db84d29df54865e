package gormplugin_test

import (
	"cmp"
	"database/sql/driver"
	"slices"
	"testing"

	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
)

func keysOf[K gormplugin.AnyKey](users []user[K]) (keys []K) {
	for _, u := range users {
		keys = append(keys, u.ID)
	}
	return keys
}

func compareStored[K gormplugin.AnyKey](a, b K) int {
	x, _ := any(a).(driver.Valuer).Value()
	y, _ := any(b).(driver.Valuer).Value()
	if n, ok := x.(int64); ok {
		return cmp.Compare(n, y.(int64))
	}
	return cmp.Compare(x.(string), y.(string))
}

// group stores n users of one age, and returns a query for them and their keys in order.
func (s suite[K]) group(t *testing.T, n int) (*gorm.DB, []K) {
	users, age := s.users(n), int(s.counter.Add(1))+1000
	for i := range users {
		users[i].Age = age
	}
	check(t, s.db.Create(&users).Error)
	return s.db.Model(&user[K]{}).Where("age = ?", age).Session(&gorm.Session{}), slices.SortedFunc(slices.Values(keysOf(users)), compareStored)
}

func equalSlices[K comparable](t *testing.T, got, want []K) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func (s suite[K]) queryScenarios() []scenario {
	return []scenario{
		{"First", func(t *testing.T) {
			_, keys := s.group(t, 3)
			var byArgument, byCondition user[K]
			byStruct := user[K]{ID: keys[1]}
			check(t, s.db.First(&byArgument, keys[1]).Error)
			check(t, s.db.First(&byCondition, "id = ?", keys[1]).Error)
			check(t, s.db.First(&byStruct).Error)
			s.wantUsers(t, byArgument, byCondition, byStruct)
			equalSlices(t, []K{byArgument.ID, byCondition.ID}, []K{keys[1], keys[1]})
			wantErrorIs(t, s.db.First(&user[K]{}, *new(K)).Error, gorm.ErrRecordNotFound)
		}},
		{"Find and IN", func(t *testing.T) {
			_, keys := s.group(t, 3)
			var bySlice, byIN []user[K]
			check(t, s.db.Order("id").Find(&bySlice, keys[:2]).Error)
			check(t, s.db.Order("id").Where("id IN ?", keys[1:]).Find(&byIN).Error)
			equalSlices(t, keysOf(bySlice), keys[:2])
			equalSlices(t, keysOf(byIN), keys[1:])
		}},
		{"Delete removes only the given rows", func(t *testing.T) {
			group, keys := s.group(t, 6)
			check(t, group.Delete(&user[K]{}, keys[0]).Error)
			check(t, group.Delete(&user[K]{}, keys[1:2]).Error)
			check(t, group.Delete(&user[K]{}, keys[2:4]).Error)
			check(t, s.db.Delete(&user[K]{ID: keys[4]}).Error)
			var left []K
			check(t, group.Pluck("id", &left).Error)
			equalSlices(t, left, keys[5:])
		}},
		{"Joins", func(t *testing.T) {
			u, loner := s.create(t, s.family()), s.create(t, s.user())
			var joined, alone user[K]
			check(t, s.db.Joins("Employer").Joins("Sponsor").Joins("Profile").First(&joined, u.ID).Error)
			equal(t, "employer", *joined.Employer, *u.Employer)
			equal(t, "sponsor", *joined.Sponsor, *u.Sponsor)
			equal(t, "profile", *joined.Profile, *u.Profile)
			check(t, s.db.Joins("Employer").First(&alone, loner.ID).Error)
			equal(t, "no employer", alone.Employer, nil)
		}},
		{"FindInBatches", func(t *testing.T) {
			group, keys := s.group(t, 7)
			var batch []user[K]
			var seen []K
			check(t, group.FindInBatches(&batch, 3, func(*gorm.DB, int) error {
				seen = append(seen, keysOf(batch)...)
				return nil
			}).Error)
			equalSlices(t, seen, keys)
		}},
		{"pages", func(t *testing.T) {
			group, keys := s.group(t, 7)
			walk := func(page func(K, int) func(*gorm.DB) *gorm.DB) (seen []K) {
				var last K
				for range 4 {
					var users []user[K]
					check(t, group.Scopes(page(last, 2)).Find(&users).Error)
					seen, last = append(seen, keysOf(users)...), users[len(users)-1].ID
				}
				return seen
			}
			equalSlices(t, walk(gormplugin.PageAfter[K]), keys)
			slices.Reverse(keys)
			equalSlices(t, walk(gormplugin.PageBefore[K]), keys)
			wantErrorText(t, group.Scopes(gormplugin.PageAfter(keys[0], -1)).Find(&[]user[K]{}).Error, "at least 1")
		}},
	}
}
