package explain

import (
	"cmp"
	"slices"

	"github.com/kafkasim/kafkasim/model"
)

// spellings returns a change in the terms of each library that it reaches. The remedies are written in Java's.
func spellings(change string, setup *model.Setup) (all []string) {
	o, err := model.ParseOverride(change)
	if err != nil {
		return []string{change}
	}
	add := func(role model.Role, client model.Client) {
		javaName, _ := model.ClientJava.Setting(role, o.Key, o.Value)
		if javaName == "" || cmp.Or(o.Role, role) != role {
			return
		}
		text := change
		if name, value := client.Setting(role, o.Key, o.Value); name != "" && cmp.Or(client, model.ClientJava) != model.ClientJava {
			if text = name + "=" + value; !unambiguous(text) {
				text = string(role) + ":" + text
			}
		}
		if !slices.Contains(all, text) {
			all = append(all, text)
		}
	}
	for i := range setup.Producers {
		add(model.RoleProducer, setup.Producers[i].Client)
	}
	for i := range setup.Groups {
		add(model.RoleConsumer, setup.Groups[i].Client)
	}
	if all == nil {
		return []string{change}
	}
	return all
}

// unambiguous reports whether --set takes a change without a role before it.
func unambiguous(change string) bool {
	_, err := model.ParseOverride(change)
	return err == nil
}

// asShown returns the changes of some remedies as the scenario's libraries spell them.
func asShown(remedies []remedy, setup *model.Setup) (shown []string) {
	for _, change := range changesOf(remedies) {
		for _, text := range spellings(change, setup) {
			if !slices.Contains(shown, text) {
				shown = append(shown, text)
			}
		}
	}
	return shown
}

// asSet returns the spelling to give --set. Only Java's is sure to suit several libraries at once.
func asSet(change string, setup *model.Setup) string {
	if all := spellings(change, setup); len(all) == 1 {
		return all[0]
	}
	return change
}
