package gormplugin_test

import (
	"database/sql"

	"github.com/idmint/idmint/gormplugin"
)

// GORM cannot derive names from generic types, so these models spell them out.
// It panics on such a name in a many-to-many relation, so those models are
// aliases of structs that have no name.

type user[K gormplugin.AnyKey] = struct {
	UsersTable
	ID    K
	Name  string  `gorm:"size:40"`
	Email *string `gorm:"size:40;uniqueIndex"`
	Age   int

	EmployerID *K
	Employer   *company[K] `gorm:"foreignKey:EmployerID"`
	SponsorID  sql.Null[K]
	Sponsor    *company[K] `gorm:"foreignKey:SponsorID"`

	Profile  *profile[K]  `gorm:"foreignKey:UserID"`
	Settings *settings[K] `gorm:"foreignKey:UserID"`
	Pets     []pet[K]     `gorm:"foreignKey:UserID"`
	Toys     []toy[K]     `gorm:"polymorphic:Owner"`
	Tags     []*tag[K]    `gorm:"many2many:user_tags;joinForeignKey:UserID;joinReferences:TagID"`
	Teams    []team[K]    `gorm:"many2many:memberships;joinForeignKey:UserID;joinReferences:TeamID"`
}

type company[K gormplugin.AnyKey] struct {
	ID   K
	Name string `gorm:"size:40"`
}

type profile[K gormplugin.AnyKey] struct {
	ID     K
	Name   string `gorm:"size:40"`
	UserID K
}

// settings shares its owner's key.
type settings[K gormplugin.AnyKey] struct {
	UserID K `gorm:"primaryKey"`
	Theme  string
}

type pet[K gormplugin.AnyKey] struct {
	ID     K
	Name   string `gorm:"size:40"`
	UserID sql.Null[K]
}

type toy[K gormplugin.AnyKey] struct {
	ID        K
	Name      string `gorm:"size:40"`
	OwnerID   K
	OwnerType string
}

// tag has a column that the database fills, so GORM inserts it with RETURNING.
type tag[K gormplugin.AnyKey] = struct {
	TagsTable
	ID     K
	Name   string `gorm:"size:40;unique"`
	Weight int    `gorm:"default:null"`
}

type team[K gormplugin.AnyKey] = struct {
	TeamsTable
	ID   K
	Name string `gorm:"size:40"`
}

type membership[K gormplugin.AnyKey] struct {
	UserID K      `gorm:"primaryKey"`
	TeamID K      `gorm:"primaryKey"`
	Role   string `gorm:"size:40;default:member"`
}

type folder[K gormplugin.AnyKey] struct {
	ID       K
	Name     string `gorm:"size:40"`
	ParentID *K
	Children []*folder[K] `gorm:"foreignKey:ParentID"`
}

type article[K gormplugin.AnyKey] struct {
	gormplugin.Model[K]
	Name string `gorm:"size:40"`
}

type pointerKeyed[K gormplugin.AnyKey] struct {
	ID   *K
	Name string `gorm:"size:40"`
}

type seat[K gormplugin.AnyKey] struct {
	RoomID K   `gorm:"primaryKey"`
	Number int `gorm:"primaryKey;autoIncrement:false"`
}

type (
	UsersTable struct{}
	TagsTable  struct{}
	TeamsTable struct{}
)

func (UsersTable) TableName() string      { return "users" }
func (company[K]) TableName() string      { return "companies" }
func (profile[K]) TableName() string      { return "profiles" }
func (settings[K]) TableName() string     { return "settings" }
func (pet[K]) TableName() string          { return "pets" }
func (toy[K]) TableName() string          { return "toys" }
func (TagsTable) TableName() string       { return "tags" }
func (folder[K]) TableName() string       { return "folders" }
func (TeamsTable) TableName() string      { return "teams" }
func (membership[K]) TableName() string   { return "memberships" }
func (article[K]) TableName() string      { return "articles" }
func (pointerKeyed[K]) TableName() string { return "pointer_keyed" }
func (seat[K]) TableName() string         { return "seats" }
