package site

import (
	"bytes"
	"cmp"
	"net/http"
	"path"
	"strings"
	"time"
)

// ServeHTTP serves the site, and nothing else.
func (files Files) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(strings.TrimPrefix(r.URL.Path, "/"), "index.html")
	data, exists := files[name]
	if !exists {
		http.NotFound(w, r)
		return
	}
	// A browser refuses a module of another type, and on Windows package mime takes types from the registry.
	if path.Ext(name) == ".js" {
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	}
	w.Header().Set("Cache-Control", "no-cache")
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
}
