package model

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/model/internal/textfile"
	"github.com/kafkasim/kafkasim/model/internal/units"
)

// InputError is a mistake in what the user gave: a file, an override or an option.
type InputError struct {
	File    string // empty for a flag, or for a scenario made in Go
	Line    int    // from 1; 0 if the mistake has no one line
	Message string
}

// Error returns the message, after the file and line if they are known.
func (e *InputError) Error() string {
	switch {
	case e.File == "":
		return e.Message
	case e.Line == 0:
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// path is a place in a scenario, such as topics/orders/replicas. The root is empty.
type path string

func (p path) to(key string) path { return path(strings.TrimPrefix(string(p)+"/"+key, "/")) }

// item is the place of a list's item. People count them from 1.
func (p path) item(i int) path { return p.to(strconv.Itoa(i + 1)) }

func (p path) parent() path { return p[:max(0, strings.LastIndex(string(p), "/"))] }

// String gives the form that messages use.
func (p path) String() string {
	if p == "" {
		return "the scenario"
	}
	return strings.Trim(units.Quote(strings.ReplaceAll(string(p), "/", ".")), `"`)
}

// origin is where a value was written.
type origin struct {
	file   string
	line   int
	source source
	name   string // of a setting as it was typed, if it is stored under another
}

// source is a kind of origin. Of those given at once, the later beats the earlier.
type source uint8

const (
	fromScenario source = iota
	fromProperties
	fromFlag
	fromVary
)

func (o origin) errorf(format string, args ...any) *InputError {
	return &InputError{File: o.file, Line: o.line, Message: fmt.Sprintf(format, args...)}
}

// originOf returns where p was written or, for a default, the nearest thing around it.
func (s *Scenario) originOf(p path) origin {
	for {
		if o, known := s.origins[p]; known || p == "" {
			return o
		}
		p = p.parent()
	}
}

// mistakes keeps the first mistake found in a scenario, so that its reader can carry on in a straight line.
type mistakes struct {
	s     *Scenario
	first *InputError
}

func (m *mistakes) failf(p path, format string, args ...any) {
	if m.first == nil {
		m.first = m.s.originOf(p).errorf(format, args...)
	}
}

// want reports that the value at p is got, and what it should be.
func (m *mistakes) want(p path, got, format string, args ...any) {
	m.failf(p, "%s is %s; want %s", p, got, fmt.Sprintf(format, args...))
}

func (m *mistakes) failed() bool { return m.first != nil }

func decodeText(name string, data []byte) ([]byte, error) {
	text, err := textfile.Decode(data, MaxFileSize)
	if err != nil {
		return nil, origin{file: name}.errorf("%v", err)
	}
	return text, nil
}
