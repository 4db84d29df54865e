// Package fleet tests the GORM plugin with many writer processes and many databases.
package fleet
