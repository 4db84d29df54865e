// Package foreign has all the shapes that are reported, but with types of its own.
package foreign

import (
	"fmt"

	"github.com/google/uuid"
	"gorm.io/gorm"
)

type Suid int64

func (Suid) String() string               { return "" }
func (Suid) IDFormat() string             { return "" }
func (Suid) MarshalJSON() ([]byte, error) { return nil, nil }

func MustParseSuid(string) Suid { return 0 }

type UID Suid

type Link struct {
	Suid
	ID     UID  `gorm:"primaryKey;default:404" json:"id,string" idmnt:"auto"`
	Other  Suid `validate:"eq=0"`
	hidden Suid
}

func (Link) IDPrefix() string { return "Link_" }

func _(db *gorm.DB, id Suid, ids []Suid, u uuid.UUID) {
	db.Delete(&Link{}, id.String())
	db.First(&Link{}, "id = ?", u.String())
	db.Where("id", ids).Scan(&u)
	fmt.Printf("%p %v", id, Link{})
	MustParseSuid("!")
}
