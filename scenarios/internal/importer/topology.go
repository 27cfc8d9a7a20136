package importer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
	"github.com/kafkasim/kafkasim/scenarios/internal/input"
)

// splitSet parts the keys of --set that describe the machines, which the importer applies itself, from the settings.
func splitSet(set []string) (machines, settings []string) {
	for _, text := range set {
		key, _, found := strings.Cut(text, "=")
		if found && slices.Contains([]string{inventory.KeyControllers, inventory.KeyDisks}, strings.TrimSpace(key)) {
			machines = append(machines, text)
		} else {
			settings = append(settings, text)
		}
	}
	return machines, settings
}

// parseMachines reads controllers=3, controllers=a,a,b and disks=2. The last of each wins.
func parseMachines(set []string) (controllers model.Controllers, disks int, err error) {
	for _, text := range set {
		key, value, _ := strings.Cut(text, "=")
		value = inventory.Unquote(value)
		n, notANumber := strconv.Atoi(value)
		if strings.TrimSpace(key) == inventory.KeyDisks {
			if disks = n; n < 1 || n > inventory.MaxDisks {
				return controllers, 0, input.Errorf("disks is %q; want a whole number from 1 to %d", value, inventory.MaxDisks)
			}
			continue
		}
		if controllers = (model.Controllers{Count: n}); notANumber != nil {
			controllers.Racks = inventory.Items(value)
			controllers.Count = len(controllers.Racks)
		}
		if controllers.Count < 1 || controllers.Count > inventory.MaxVoters || slices.ContainsFunc(controllers.Racks, func(rack string) bool { return !inventory.ValidName(rack) }) {
			return controllers, 0, input.Errorf("controllers is %q; want a number from 1 to %d, or the rack of each, as in a,a,b", value, inventory.MaxVoters)
		}
	}
	return controllers, disks, nil
}
