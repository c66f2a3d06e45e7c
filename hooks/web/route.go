package web

import (
	"net/http"

	"github.com/pocketbase/pocketbase/core"
)

// Area is one group of pages.
type Area interface{ Routes() []Route }

// Route is a page or a form's action, and the least role that may use it.
type Route struct {
	method, path string
	role         Role
	handle       func(*core.RequestEvent) error
	uncompressed bool
}

// Get returns the route of a page.
func Get(path string, least Role, handle func(*core.RequestEvent) error) Route {
	return Route{method: http.MethodGet, path: path, role: least, handle: handle}
}

// Post returns the route of a form.
func Post(path string, least Role, handle func(*core.RequestEvent) error) Route {
	return Route{method: http.MethodPost, path: path, role: least, handle: handle}
}

// Uncompressed is for a download that is compressed already, and is resumed by ranges.
func (r Route) Uncompressed() Route {
	r.uncompressed = true
	return r
}

func routesOf(areas []Area) (routes []Route) {
	for _, area := range areas {
		routes = append(routes, area.Routes()...)
	}
	return routes
}
