package model

import (
	"slices"
	"time"
)

// Service says what became of writes, or of reads, on the worst partition while the faults lasted.
// It is empty in a result that was stored before kafkasim measured it.
type Service string

// The kinds of service, from the best.
const (
	// ServiceContinues means that the partition never went a second without serving what was offered.
	ServiceContinues Service = "continue"
	// ServicePauses means that the partition stalled or refused, and then served again, or could have, by itself.
	ServicePauses Service = "pause"
	// ServiceStops means that the partition did not serve again until a fault that could hold it up had ended, if it ever did.
	ServiceStops Service = "stop"
)

func services() []Service { return []Service{ServiceContinues, ServicePauses, ServiceStops} }

// Worse returns the worse of two.
// It is exported only to wire kafkasim's packages together.
func (s Service) Worse(other Service) Service {
	if slices.Index(services(), other) > slices.Index(services(), s) {
		return other
	}
	return s
}

// Outage is a time of over a second in which a partition did not serve what was offered.
type Outage struct {
	Partition PartitionID // or NoPartition, if the client could not tell which of its topic's it was
	Reads     bool        // and otherwise writes
	From, To  time.Duration
	Service   Service // ServicePauses or ServiceStops
}
