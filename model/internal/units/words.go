package units

import (
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// clip keeps a message short whatever the input.
func clip(text string) string {
	const most = 80
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "..."
	}
	return text
}

// Quote makes a user's text fit to stand in a message.
func Quote(text string) string { return strconv.Quote(clip(text)) }

// Or lists choices, as in "a, b or c". It leaves out the middle of a long list.
func Or[S ~string](choices []S) string {
	const most = 32
	var words []string
	for _, c := range choices {
		words = append(words, string(c))
	}
	if len(words) > most {
		words = append(words[:most-2], "...", words[len(words)-1])
	}
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

// Nearest returns the first of the names that take the fewest edits to become name.
func Nearest[S ~string](name string, names []S) S {
	name = strings.ToLower(clip(name))
	var best S
	fewest := -1
	for _, n := range names {
		if edits := levenshtein.ComputeDistance(name, string(n)); fewest < 0 || edits < fewest {
			best, fewest = n, edits
		}
	}
	return best
}

// Slip returns the name that an unknown one is a slip for, or "" if none is near enough to suggest.
func Slip[S ~string](name string, names []S) S {
	const lettersPerEdit = 4
	name = strings.ToLower(clip(name))
	nearest := Nearest(name, names)
	if levenshtein.ComputeDistance(name, string(nearest)) > 1+(len(name)-1)/lettersPerEdit {
		return ""
	}
	return nearest
}

// Hint ends the message about an unknown name: with the name that was probably meant, or else with all of them.
func Hint[S ~string](name string, names []S) string {
	if meant := Slip(name, names); meant != "" {
		return "the nearest is " + string(meant)
	}
	return "want " + Or(names)
}
