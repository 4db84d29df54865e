package gormplugin_test

import (
	"database/sql"
	"testing"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

func (s suite[K]) company() *company[K] { return &company[K]{ID: s.key(), Name: s.name()} }
func (s suite[K]) pet() pet[K]          { return pet[K]{ID: s.key(), Name: s.name()} }
func (s suite[K]) tag() *tag[K]         { return &tag[K]{ID: s.key(), Name: s.name()} }

// family is a new user with one of every kind of association.
func (s suite[K]) family() user[K] {
	u := s.user()
	u.Employer, u.Sponsor = s.company(), s.company()
	u.Profile, u.Settings = &profile[K]{ID: s.key(), Name: s.name()}, &settings[K]{Theme: s.name()}
	u.Pets, u.Toys = []pet[K]{s.pet(), s.pet()}, []toy[K]{{ID: s.key(), Name: s.name()}}
	u.Tags, u.Teams = []*tag[K]{s.tag(), s.tag()}, []team[K]{{ID: s.key(), Name: s.name()}}
	return u
}

// wantFamily checks every key in the structs, and every link in the database.
func (s suite[K]) wantFamily(t *testing.T, u user[K]) {
	t.Helper()
	s.wantUsers(t, u)
	s.wantKey(t, "companies", u.Employer.Name, *u.EmployerID)
	s.wantKey(t, "companies", u.Sponsor.Name, u.SponsorID.V)
	s.wantKey(t, "profiles", u.Profile.Name, u.Profile.ID)
	s.wantKey(t, "toys", u.Toys[0].Name, u.Toys[0].ID)
	s.wantKey(t, "teams", u.Teams[0].Name, u.Teams[0].ID)
	for _, p := range u.Pets {
		s.wantKey(t, "pets", p.Name, p.ID)
	}
	for _, tag := range u.Tags {
		s.wantKey(t, "tags", tag.Name, tag.ID)
	}

	var stored user[K]
	check(t, s.db.Preload(clause.Associations).First(&stored, u.ID).Error)
	equal(t, "belongs to, by pointer", *stored.Employer, *u.Employer)
	equal(t, "belongs to, by sql.Null", *stored.Sponsor, *u.Sponsor)
	equal(t, "has one", *stored.Profile, *u.Profile)
	equal(t, "shared key", *stored.Settings, settings[K]{u.ID, u.Settings.Theme})
	equal(t, "has many", len(stored.Pets), len(u.Pets))
	equal(t, "polymorphic", stored.Toys[0], u.Toys[0])
	equal(t, "many to many", len(stored.Tags), len(u.Tags))
	equal(t, "custom join table", count(t, s.db.Model(&membership[K]{}).Where(&membership[K]{u.ID, u.Teams[0].ID, "member"})), 1)
}

func (s suite[K]) associationScenarios() []scenario {
	return []scenario{
		{"every association", func(t *testing.T) { s.wantFamily(t, s.create(t, s.family())) }},
		{"every association in a slice", func(t *testing.T) {
			users := []user[K]{s.family(), s.family()}
			check(t, s.db.Create(&users).Error)
			s.wantFamily(t, users[0])
			s.wantFamily(t, users[1])
		}},
		{"a tree", func(t *testing.T) {
			leaf := &folder[K]{ID: s.key(), Name: s.name()}
			branch := &folder[K]{ID: s.key(), Name: s.name(), Children: []*folder[K]{leaf}}
			root := &folder[K]{ID: s.key(), Name: s.name(), Children: []*folder[K]{branch}}
			check(t, s.db.Create(root).Error)
			s.wantKey(t, "folders", leaf.Name, leaf.ID)
			var stored folder[K]
			check(t, s.db.Preload("Children.Children").First(&stored, root.ID).Error)
			equal(t, "the leaf", stored.Children[0].Children[0].ID, leaf.ID)
		}},
		{"saving again adds only the new associations", func(t *testing.T) {
			for _, full := range []bool{false, true} {
				u := s.create(t, s.family())
				u.Pets, u.Tags = append(u.Pets, s.pet()), append([]*tag[K]{s.tag()}, u.Tags...)
				check(t, s.db.Session(&gorm.Session{FullSaveAssociations: full}).Save(&u).Error)
				s.wantFamily(t, u)
			}
		}},
		{"owners share one new association", func(t *testing.T) {
			users, employer, shared := s.users(2), s.company(), s.tag()
			for i := range users {
				users[i].Employer, users[i].Tags = employer, []*tag[K]{shared, s.tag()}
			}
			check(t, s.db.Create(&users).Error)
			for _, u := range users {
				s.wantKey(t, "companies", employer.Name, *u.EmployerID)
			}
			s.wantKey(t, "tags", shared.Name, shared.ID)
			equal(t, "links", count(t, s.db.Table("user_tags").Where("tag_id = ?", shared.ID)), 2)
		}},
		{"a new association that is stored already takes that row's key", func(t *testing.T) {
			stored := s.tag()
			check(t, s.db.Create(stored).Error)
			u := s.user()
			u.Tags = []*tag[K]{s.tag(), {ID: s.key(), Name: stored.Name}, s.tag()}
			u = s.create(t, u)
			for _, tag := range u.Tags {
				s.wantKey(t, "tags", tag.Name, tag.ID)
			}
			equal(t, "links", count(t, s.db.Table("user_tags").Where("user_id = ? AND tag_id = ?", u.ID, stored.ID)), 1)
		}},
		{"association mode", func(t *testing.T) {
			u := s.create(t, s.family())
			newPet, newTag, employer := s.pet(), s.tag(), s.company()
			check(t, s.db.Model(&u).Association("Pets").Append(&newPet))
			check(t, s.db.Model(&u).Association("Tags").Replace(newTag, u.Tags[0]))
			check(t, s.db.Model(&u).Association("Employer").Replace(employer))
			s.wantKey(t, "pets", newPet.Name, newPet.ID)
			s.wantKey(t, "companies", employer.Name, employer.ID)
			s.wantFamily(t, u)

			check(t, s.db.Model(&u).Association("Pets").Delete(&newPet))
			equal(t, "pets", s.db.Model(&u).Association("Pets").Count(), 2)
			check(t, s.db.Model(&u).Association("Tags").Clear())
			equal(t, "tags", s.db.Model(&u).Association("Tags").Count(), 0)
		}},
		{"Select of an association's columns", func(t *testing.T) {
			u := s.user()
			u.Pets = []pet[K]{s.pet()}
			check(t, s.db.Select("Name", "Pets", "Pets.Name", "Pets.UserID").Create(&u).Error)
			s.wantUsers(t, u)
			s.wantKey(t, "pets", u.Pets[0].Name, u.Pets[0].ID)
		}},
		{"null foreign keys", func(t *testing.T) {
			u := s.create(t, s.user())
			equal(t, "rows", count(t, s.db.Model(&u).Where("id = ? AND employer_id IS NULL AND sponsor_id IS NULL", u.ID)), 1)
			check(t, s.db.First(&u).Error)
			equal(t, "pointer", u.EmployerID, nil)
			equal(t, "sql.Null", u.SponsorID, sql.Null[K]{})
		}},
		{"a shared key is not invented", func(t *testing.T) {
			wantErrorIs(t, s.db.Create(&settings[K]{Theme: "orphan"}).Error, gorm.ErrPrimaryKeyRequired)
		}},
		{"a loaded association costs no extra query", func(t *testing.T) {
			u, log := s.user(), newSQLLog()
			u.Employer = s.create(t, s.family()).Employer
			check(t, s.db.Session(&gorm.Session{Logger: log}).Create(&u).Error)
			equal(t, "inserts", len(log.starting("INSERT")), 2)
			equal(t, "queries", len(log.starting("SELECT")), 0)
		}},
	}
}
