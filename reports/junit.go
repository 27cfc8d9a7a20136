package reports

import (
	"encoding/xml"
	"io"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr,omitempty"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitFailure `xml:"failure"`
	Skipped *junitFailure `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteTestsJUnit writes JUnit XML, with a case for each scenario and variant. It has no
// times, so that the same tests give the same bytes.
func WriteTestsJUnit(w io.Writer, tests []model.TestReport) error {
	suite := junitSuite{Name: "kafkasim", Tests: len(tests)}
	for i := range tests {
		var p page
		test := &tests[i]
		p.test(test, len(test.Failures))
		c := junitCase{Class: suite.Name, Name: plain(testName(*test))}
		switch {
		case !test.Passed():
			c.Failure = &junitFailure{plain(strings.Join(test.Failures[0].Problems, "; ")), p.String()}
			suite.Failures++
		case test.Partial:
			c.Skipped = &junitFailure{Message: "interrupted after " + plural(test.Runs, "run")}
			suite.Skipped++
		default:
			c.Output = p.String()
		}
		suite.Cases = append(suite.Cases, c)
	}
	document, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(document)+"\n")
	}
	return err
}
