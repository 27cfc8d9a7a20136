package reports

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kafkasim/kafkasim/model"
)

// WriteDeployment writes d as a scenario file, whose comments give every value's source
// and all that was assumed.
func WriteDeployment(w io.Writer, d *model.Deployment) error {
	scenario, unwritten, err := annotatedScenario(d)
	if err != nil {
		return err
	}
	var head, tail page
	head.deployment(d)
	tail.unwrittenSettings(unwritten)
	_, err = io.WriteString(w, commented(head.String())+"\n"+scenario+"\n"+commented(tail.String()))
	return err
}

// WriteDeploymentJSON writes d as JSON, with the scenario file as one of its texts.
func WriteDeploymentJSON(w io.Writer, d *model.Deployment) error {
	document, err := deploymentJSON(d)
	if err != nil {
		return err
	}
	return writeJSON(w, document)
}

type deploymentDocument struct {
	model.Deployment
	Scenario string `json:"scenario"`
}

func deploymentJSON(d *model.Deployment) (deploymentDocument, error) {
	scenario, err := d.Scenario.Marshal()
	document := deploymentDocument{*d, string(scenario)}
	document.Assumptions = append([]model.Assumption{}, d.Assumptions...) // [], never null
	for _, list := range []*[]string{&document.Notes, &document.Warnings, &document.NotModelled, &document.LeftOut} {
		*list = append([]string{}, *list...)
	}
	return document, err
}

// deployment says what was read, and what was not.
func (p *page) deployment(d *model.Deployment) {
	var files []string
	for _, f := range d.Files {
		files = append(files, fmt.Sprintf("%s (%s)", f.Name, f.Format))
	}
	p.items("Read:     ", files)
	p.items("Assumed:  ", assumptionsOf(d))
	p.items("Notes:    ", d.Notes)
	if len(d.NotModelled) > 0 {
		p.paragraph("Ignored:  ", "not modelled: "+strings.Join(d.NotModelled, ", "))
	}
	p.items("Left out: ", d.LeftOut)
}

// assumptionsOf has each assumption with the flag that corrects it.
func assumptionsOf(d *model.Deployment) []string {
	return mapped(d.Assumptions, func(a model.Assumption) string { return a.Text + when(a.Flag != "", " ["+a.Flag+"]") })
}

// items adds a paragraph for each item, the first under a lead.
func (p *page) items(lead string, items []string) {
	for _, item := range items {
		if len(items) > 1 {
			p.paragraph(lead+"- ", item)
		} else {
			p.paragraph(lead, item)
		}
		lead = strings.Repeat(" ", len(lead))
	}
}

// comment keeps a text on its line: YAML ends one at more characters than a terminal does.
func comment(text string) string {
	return strings.TrimSpace("# " + strings.Map(func(r rune) rune {
		if r == '\u2028' || r == '\u2029' || r == '\ufeff' || r == '\ufffe' || r == '\uffff' {
			return ' '
		}
		return r
	}, plain(text)))
}

func commented(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(comment(line) + "\n")
	}
	return out.String()
}

// annotatedScenario writes each source beside its value, and returns the settings that the file does not have.
func annotatedScenario(d *model.Deployment) (string, []model.EffectiveSetting, error) {
	text, err := d.Scenario.Marshal()
	var root yaml.Node
	if err = cmp.Or(err, yaml.Unmarshal(text, &root)); err != nil {
		return "", nil, err
	}
	var unwritten []model.EffectiveSetting
	for _, s := range d.Settings {
		place := strings.FieldsFunc(s.Owner, func(r rune) bool { return r == '/' })
		value := cmp.Or(descend(root.Content[0], slices.Concat(place, strings.Split(s.Name, "/"))), descend(root.Content[0], append(place, "config", s.Name)))
		if value == nil {
			unwritten = append(unwritten, s)
		} else {
			value.LineComment = comment(s.Source.String())
		}
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err = cmp.Or(encoder.Encode(&root), encoder.Close())
	return out.String(), unwritten, err
}

func descend(n *yaml.Node, path []string) *yaml.Node {
	if len(path) == 0 {
		return n
	}
	for pair := range slices.Chunk(n.Content, 2) {
		if n.Kind == yaml.MappingNode && pair[0].Value == path[0] {
			return descend(pair[1], path[1:])
		}
	}
	return nil
}

// unwrittenSettings lists settings by owner and source. Owners that have the same share a list.
func (p *page) unwrittenSettings(settings []model.EffectiveSetting) {
	type section struct{ owners, source, values string }
	var sections []section
	for _, s := range settings {
		i := slices.IndexFunc(sections, func(other section) bool { return other.owners == s.Owner && other.source == s.Source.String() })
		if i < 0 {
			i, sections = len(sections), append(sections, section{owners: s.Owner, source: s.Source.String()})
		}
		sections[i].values += " " + s.Name + "=" + s.Value
	}
	p.line("The other settings in force. Topics inherit the cluster's.")
	for len(sections) > 0 {
		first, owners := sections[0], []string(nil)
		sections = slices.DeleteFunc(sections, func(s section) bool {
			same := s.source == first.source && s.values == first.values
			if same {
				owners = append(owners, s.owners)
			}
			return same
		})
		p.line("")
		p.paragraph("", strings.Join(owners, ", ")+" ("+first.source+"):")
		p.paragraph("  ", strings.TrimSpace(first.values))
	}
}
