package settings

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/model/internal/units"
)

// value is a parsed setting. Times are in microseconds, shares in parts per million,
// and true is 1.
type value struct {
	number int64
	word   string
}

// parser reads one type of setting. Its error says what is wanted.
type parser func(text string) (value, error)

const (
	maxInt  = math.MaxInt32
	maxLong = math.MaxInt64

	// Units of time, in microseconds.
	millis  = 1000
	seconds = 1000 * millis
	minutes = 60 * seconds
	hours   = 60 * minutes
)

func whole(low, high int64) parser { return scaled(low, high, 1) }

// scaled reads a whole number of some unit. The product stops at maxLong, Kafka's "never".
func scaled(low, high, unit int64) parser {
	return func(text string) (value, error) {
		n, err := strconv.ParseInt(text, 10, 64)
		switch {
		case err != nil || n < low || n > high:
			return value{}, errors.New(wantedNumber(low, high, unit, n > high || errors.Is(err, strconv.ErrRange)))
		case n > maxLong/unit:
			return value{number: maxLong}, nil
		case n < 0:
			return value{number: -1}, nil
		}
		return value{number: n * unit}, nil
	}
}

// wantedNumber names the limit of a Java int or long only to someone who has passed it.
func wantedNumber(low, high, unit int64, tooLarge bool) string {
	wanted := fmt.Sprintf("a whole number from %d to %d", low, high)
	if high >= maxInt && !tooLarge {
		wanted = fmt.Sprintf("a whole number from %d up", low)
	}
	if name := map[int64]string{millis: "milliseconds", seconds: "seconds", minutes: "minutes", hours: "hours"}[unit]; name != "" {
		wanted += ", in " + name + " and without a unit"
	}
	return wanted
}

func intMillis(low int64) parser  { return scaled(low, maxInt, millis) }
func longMillis(low int64) parser { return scaled(low, maxLong, millis) }

// decimal reads a number from 0 to high that may have a fraction.
func decimal(high, unit int64) parser {
	return func(text string) (value, error) {
		n, ok := units.Scale(text, unit)
		if !ok || n > high*unit {
			return value{}, fmt.Errorf("a number from 0 to %d", high)
		}
		return value{number: n}, nil
	}
}

func boolean(text string) (value, error) {
	switch strings.ToLower(text) {
	case "true":
		return value{number: 1}, nil
	case "false":
		return value{}, nil
	}
	return value{}, errors.New("true or false")
}

func anyText(text string) (value, error) { return value{word: text}, nil }

// oneOf reads one of some words, in any case. "smallest=earliest" is a word that stands for another.
func oneOf(choices ...string) parser {
	return func(text string) (value, error) {
		words := make([]string, len(choices))
		for i, choice := range choices {
			word, meaning, renamed := strings.Cut(choice, "=")
			if !renamed {
				meaning = word
			}
			if strings.EqualFold(text, word) {
				return value{word: meaning}, nil
			}
			words[i] = word
		}
		return value{}, errors.New(units.Or(words))
	}
}

func acks(text string) (value, error) {
	v, err := oneOf("0", "1", "all=-1", "-1")(text)
	if err != nil {
		return value{}, errors.New("0, 1 or all (-1)")
	}
	return whole(-1, 1)(v.word)
}

// items splits a list, which kafka-topics.sh puts in brackets.
func items(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(", []", r) })
}

// cleanupPolicy reads a list of fewest to most policies, and gives them in order.
func cleanupPolicy(fewest, most int) parser {
	return func(text string) (value, error) {
		list := items(strings.ToLower(text))
		slices.Sort(list)
		list = slices.Compact(list)
		odd := slices.ContainsFunc(list, func(p string) bool { return p != "delete" && p != "compact" })
		switch {
		case !odd && fewest <= len(list) && len(list) <= most:
			return value{word: strings.Join(list, ",")}, nil
		case most == 1:
			return value{}, errors.New("delete or compact")
		}
		return value{}, errors.New("delete, compact or both")
	}
}

// firstOf reads a list of choices or Java classes. The first is the one that counts.
func firstOf(choices ...string) parser {
	return func(text string) (value, error) {
		list := append(items(text), "")
		return oneOf(choices...)(className(list[0]))
	}
}

// class reads the name of a Java class, which may be the user's own.
func class(text string) (value, error) { return value{word: className(text)}, nil }

// className drops the package from the name of one of Kafka's own classes.
func className(text string) string {
	if strings.HasPrefix(text, "org.apache.kafka.") || strings.HasPrefix(text, "kafka.") {
		return text[strings.LastIndex(text, ".")+1:]
	}
	return text
}
