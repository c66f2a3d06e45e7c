// Package destinations holds the views of the pages of destinations and their forwards.
package destinations
