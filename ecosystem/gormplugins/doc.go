// Package gormplugins tests idmint's GORM plugin beside other GORM plugins.
package gormplugins
