package session

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"strconv"
	"unicode/utf8"

	"al.essio.dev/pkg/shellescape"

	"github.com/kafkasim/kafkasim/cmd/playground/internal/anonymous"
	"github.com/kafkasim/kafkasim/model"
)

// The limits of a link, which docs/playground.md states.
const (
	maxLink     = 16 << 10
	maxLinkText = 64 << 10 // of its scenario, once that is decompressed
	// linkReserve is room for what the page adds to a link: the track and the time.
	linkReserve = 64
)

// Share is the ways to reproduce what the page shows.
type Share struct {
	// Link is a URL's fragment, without the "#". It is empty if the scenario is too long for one.
	Link    string `json:"link"`
	Command string `json:"command"` // for a POSIX shell
	Note    string `json:"note"`
}

// mayHoldSecret matches the names under which a pasted setting or comment would have a secret.
var mayHoldSecret = regexp.MustCompile(`(?i)pass(word|phrase|wd)|secret|jaas|token|credential|private.key|user\.info|oauth`)

func shareRun(r Request, l loaded) (Share, error) {
	var s Share
	if r.Story == "" && (mayHoldSecret.MatchString(r.Text) || len(l.setup.NotModelled) > 0) {
		text, err := withoutUnusedText(l)
		if err != nil {
			return s, err
		}
		r, l.set = Request{Text: text}, nil
		s.Note = "The link and the command leave out the scenario's comments, its description and the settings that have no effect, since those can hold secrets."
	}
	seed := strconv.FormatUint(uint64(l.seed), 10)
	values := linkValues(r.Controls)
	values.Set("seed", seed)
	args := []string{"kafkasim", "run", r.Story}
	if r.Story != "" {
		values.Set("story", r.Story)
	} else {
		// The scenario comes through a pipe, so that the command replaces none of the user's files.
		args[2], s.Command = "/dev/stdin", "printf %s "+shellescape.Quote(r.Text)+" | "
		values.Set("scenario", compress(r.Text))
	}
	if r.Variant != "" {
		args = append(args, "--variant="+r.Variant)
		values.Set("variant", r.Variant)
	}
	s.Command += shellescape.QuoteCommand(append(appendSettings(args, l.set), "--seed", seed))
	if s.Link = values.Encode(); len(s.Link) > maxLink-linkReserve || r.Story == "" && len(r.Text) > maxLinkText {
		s.Link, s.Note = "", "The scenario is too long for a link. Share the command, or save the scenario."
	}
	return s, nil
}

// withoutUnusedText writes the scenario as it runs, with nothing that the run does not read.
func withoutUnusedText(l loaded) (string, error) {
	s, err := l.scenario.Model()
	if err != nil {
		return "", err
	}
	if s, err = anonymous.WithoutUnused(s); err != nil {
		return "", err
	}
	text, err := s.Marshal()
	return string(text), err
}

func appendSettings(args, set []string) []string {
	for _, setting := range set {
		args = append(args, "--set", setting)
	}
	return args
}

func (c *Controls) byLinkKey() map[string]*string {
	return map[string]*string{"acks": &c.Acks, "flush": &c.Flush, "min-isr": &c.MinISR, "kafka": &c.Kafka}
}

func linkValues(c Controls) url.Values {
	values := url.Values{"engine": {strconv.Itoa(model.EngineVersion)}}
	for key, value := range c.byLinkKey() {
		if *value != "" {
			values.Set(key, *value)
		}
	}
	return values
}

func compress(text string) string {
	// Nothing here can fail: the level is valid, and the writes go to memory.
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, flate.BestCompression)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return base64.RawURLEncoding.EncodeToString(packed.Bytes())
}

func decompress(encoded string) (string, error) {
	packed, err := base64.RawURLEncoding.DecodeString(encoded)
	var text []byte
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed)), maxLinkText+1))
	}
	if err != nil {
		return "", errors.New("its scenario is damaged or cut short; ask for the link again")
	}
	if len(text) > maxLinkText {
		return "", fmt.Errorf("its scenario is too large; want at most %d KiB", maxLinkText>>10)
	}
	// The page would mend other bytes, and then run another text than the one whose size was judged.
	if !utf8.Valid(text) {
		return "", errors.New("its scenario is not UTF-8")
	}
	return string(text), nil
}

// Opened is what a link asks for.
type Opened struct {
	// Check says that the link is to the check of a deployment. It then has only the controls, and Seeds.
	Check   bool    `json:"check"`
	Seeds   int     `json:"seeds"`
	Request Request `json:"request"`
	// Track and At are the place in the run. At is below 0 if the link gives none.
	Track int          `json:"track"`
	At    model.Micros `json:"at"`
	// Start says that the run is small enough to start without a click.
	Start bool     `json:"start"`
	Notes []string `json:"notes"`
}

// Open reads the fragment of a link.
func Open(link string) (*Opened, error) {
	o, err := readLink(link)
	if err != nil {
		return nil, fmt.Errorf("this link cannot be opened: %w", err)
	}
	if o.Check {
		return o, nil
	}
	// The form shows a mistake in the scenario, at its line.
	if l, err := o.Request.load(); err == nil {
		large := largeIn(l.setup)
		if o.Start = large == ""; !o.Start {
			o.Notes = append(o.Notes, "This link asks for a large run, with "+large+". It starts only if you press Run.")
		}
	}
	return o, nil
}

func readLink(link string) (*Opened, error) {
	if len(link) > maxLink {
		return nil, fmt.Errorf("it is too long; want at most %d KiB", maxLink>>10)
	}
	values, err := url.ParseQuery(link)
	if err != nil {
		return nil, errors.New("it is damaged; ask for the link again")
	}
	o := &Opened{At: -1, Notes: []string{}, Request: Request{Story: values.Get("story"), Variant: values.Get("variant"), Seed: values.Get("seed")}}
	for key, value := range o.Request.Controls.byLinkKey() {
		*value = values.Get(key)
	}
	if err := o.Request.Controls.validate(); err != nil {
		return nil, err
	}
	if _, err := parseSeed(o.Request.Seed, 0); err != nil {
		return nil, err
	}
	// A place that cannot be read only leaves the player where it starts.
	if track, err := strconv.ParseUint(values.Get("track"), 10, 8); err == nil {
		o.Track = int(track)
	}
	if at, err := strconv.ParseUint(values.Get("at"), 10, 53); err == nil {
		o.At = model.Micros(at)
	}
	if engine, err := strconv.Atoi(values.Get("engine")); err == nil && engine != model.EngineVersion {
		o.Notes = append(o.Notes, fmt.Sprintf("This link was made with engine %d, and this page has engine %d. The result can differ from what its author saw.", engine, model.EngineVersion))
	}
	switch {
	case values.Has("check"):
		o.Check = true
		if o.Seeds, err = strconv.Atoi(values.Get("check")); err != nil || !validSeeds(o.Seeds) {
			return nil, fmt.Errorf("its number of runs is %.40q; want one of %v", values.Get("check"), checkSeeds())
		}
		o.Notes = append(o.Notes, "A link holds none of a deployment's files. Add the same files to get the same page.")
	case values.Has("scenario") == values.Has("story"):
		return nil, errors.New("it must have either a story or a scenario")
	case values.Has("scenario"):
		o.Request.Text, err = decompress(values.Get("scenario"))
	case !inCatalog(o.Request.Story):
		err = fmt.Errorf("the catalog has no story %.60q", o.Request.Story)
	}
	return o, err
}

// largeIn names what makes a run too large for a link to start, or returns "". A run within these limits
// can still be slow, as with a heartbeat every millisecond, so the page also stops such a run after a time.
func largeIn(setup *model.Setup) string {
	var offered, bytes, replicas, members float64
	for i := range setup.Producers {
		p := &setup.Producers[i]
		n := float64(setup.Duration) / float64(max(p.Interval, 1))
		if p.Records > 0 {
			n = min(n, float64(p.Records))
		}
		if !p.Derived {
			offered, bytes = offered+n, bytes+n*float64(p.Size)
		}
	}
	for i := range setup.Topics {
		replicas += float64(len(setup.Topics[i].Assignment) * len(setup.Topics[i].Assignment[0]))
	}
	for i := range setup.Faults {
		replicas += float64(setup.Faults[i].Partitions * setup.Brokers)
	}
	for i := range setup.Groups {
		members += float64(setup.Groups[i].Members)
	}
	for _, size := range []struct {
		has, most float64
		of        string
	}{
		{setup.Duration.Minutes(), 15, "minutes of the cluster's time"},
		{offered, 50_000, "records"},
		{bytes / 1e6, 500, "MB of records"},
		{float64(setup.Brokers), 12, "brokers"},
		{replicas, 300, "replicas"},
		{members + float64(len(setup.Producers)), 40, "clients"},
		{float64(len(setup.Faults)), 100, "faults"},
	} {
		if size.has > size.most {
			return "over " + count(int64(size.most)) + " " + size.of
		}
	}
	return ""
}
