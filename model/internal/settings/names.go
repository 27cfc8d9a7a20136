package settings

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/model/internal/units"
)

// matches reports whether name is the span's. A span that ends in * is a prefix.
func (s span) matches(name string) bool {
	if prefix, open := strings.CutSuffix(s.name, "*"); open {
		return strings.HasPrefix(name, prefix)
	}
	return s.name == name
}

func clientsOf(role Role) []Client {
	if role == Broker || role == Topic {
		return []Client{""}
	}
	return Clients()
}

// Knows reports whether any release or client has a setting of this name in a role.
func Knows(role Role, name string) bool {
	return KeyOf(role, name) != "" || slices.ContainsFunc(clientsOf(role), func(c Client) bool {
		return slices.ContainsFunc(ignored(role, c), func(s span) bool { return s.matches(name) })
	})
}

// KeyOf returns the key that all of a modelled setting's names share, or "".
func KeyOf(role Role, name string) string {
	for _, client := range clientsOf(role) {
		for _, r := range For(role, client, Newest).rows {
			if r.name == name {
				return r.key
			}
		}
	}
	return ""
}

// Synonyms returns every name that a role has for the setting called name, itself included.
func Synonyms(role Role, name string) []string {
	names, key := []string{name}, KeyOf(role, name)
	for _, client := range clientsOf(role) {
		for _, r := range For(role, client, Newest).rows {
			if r.key == key && !slices.Contains(names, r.name) {
				names = append(names, r.name)
			}
		}
	}
	return names
}

// Owners returns the roles that a name most likely means when no role is given. Modelled
// settings come before ignored ones, and the names of Kafka itself before other clients'.
func Owners(name string) []Role {
	if name == "compression.type" { // brokers have it too, but it is producers who compress
		return []Role{Producer}
	}
	for _, has := range []func(Role) bool{
		func(r Role) bool { return KeyOf(r, name) != "" && For(r, Java, Newest).current(name) != nil },
		func(r Role) bool { return KeyOf(r, name) != "" },
		func(r Role) bool { return Knows(r, name) },
	} {
		for _, roles := range [][]Role{{Broker, Topic}, {Producer, Consumer}} {
			if roles = slices.DeleteFunc(roles, func(r Role) bool { return !has(r) }); len(roles) > 0 {
				return roles
			}
		}
	}
	return nil
}

// Nearest returns the name in any role, or among more, that name is a slip for, or "".
func Nearest(name string, more ...string) string {
	for _, role := range []Role{Producer, Consumer, Topic, Broker} {
		more = append(more, For(role, Java, Newest).names()...)
	}
	return units.Slip(name, more)
}

// TopicForm rewrites a broker's default for topics as a topic's own setting.
func TopicForm(name, text string) (topicName, topicText string, ok bool) {
	topicName = KeyOf(Broker, name)
	if KeyOf(Topic, topicName) == "" {
		return "", "", false
	}
	return topicName, For(Broker, "", Newest).inMillis(name, text), true
}

// inMillis rewrites a value in hours or minutes, and leaves any other as it is.
func (t *Table) inMillis(name, text string) string {
	if strings.HasSuffix(name, ".hours") || strings.HasSuffix(name, ".minutes") {
		if v, err := t.current(name).parse(text); err == nil && v.number > 0 {
			return strconv.FormatInt(v.number/millis, 10)
		}
	}
	return text
}

var secretPattern = regexp.MustCompile(`(?i)pass(word|phrase|wd)|secret|jaas|token|credential|user\.info|\.key$|[._]pem$|^ssl_key$|oauthbearer|^listener\.name\.`)

// Secret reports whether a setting's value may be one that must not be shown.
func Secret(name string) bool { return secretPattern.MatchString(name) }
