// Package audit keeps one log of what happened to rows of several tables.
package audit

import (
	"gorm.io/gorm"

	"github.com/idmint/idmint/examples/api/ids"
	"github.com/idmint/idmint/types"
)

// Event is something that happened to a user, a product or an order.
type Event struct {
	ID      ids.EventID   `json:"id"`
	Action  ids.Action    `json:"action"`
	Subject ids.SubjectID `json:"subject" gorm:"index"`
}

// Record adds an event about an ID of any type that [ids.Subjects] lists.
func Record[ID types.AnyID](tx *gorm.DB, action ids.Action, id ID) error {
	subject, err := types.NewOneOf[ids.Subjects](id)
	if err != nil {
		return err
	}
	return tx.Create(&Event{Action: action, Subject: subject}).Error
}

// History returns the events about one subject, oldest first.
func History(db *gorm.DB, subject ids.SubjectID) (events []Event, err error) {
	err = db.Where("subject", subject).Order("id").Find(&events).Error
	return events, err
}
