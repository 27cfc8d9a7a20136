package model

import "strconv"

// Deployment is what a set of deployment files says: a scenario, where each of its
// settings came from, and what had to be assumed. It holds no secret.
type Deployment struct {
	Version     int              `json:"version"`
	Files       []DeploymentFile `json:"files"`
	Scenario    *Scenario        `json:"-"`
	Storage     Storage          `json:"storage"`
	Assumptions []Assumption     `json:"assumptions"`
	// Notes says how the scenario departs from the files, as when a large cluster was reduced.
	Notes       []string `json:"notes"`
	Warnings    []string `json:"warnings"`
	NotModelled []string `json:"not_modelled"`
	// LeftOut names the parts of the files, other than settings, that have no effect on the scenario.
	LeftOut  []string           `json:"left_out"`
	Settings []EffectiveSetting `json:"settings"`
}

// DeploymentFile is a file that was read, and what it was taken for.
type DeploymentFile struct {
	Name   string `json:"name"`
	Format string `json:"format"`
}

// Storage is how long the brokers' disks last. Where brokers differ, it is the shortest.
type Storage string

// The kinds of storage, longest lived first.
const (
	StoragePersistent Storage = "persistent"
	StorageContainer  Storage = "container" // outlasts a restart, and is removed with the container
	StoragePod        Storage = "pod"       // is removed with the pod, which a rolling restart replaces
	StorageMemory     Storage = "memory"    // is gone whenever the container stops
)

// Storages returns every kind of storage, longest lived first.
func Storages() []Storage {
	return []Storage{StoragePersistent, StorageContainer, StoragePod, StorageMemory}
}

// Assumption is something that no file says.
type Assumption struct {
	Text string `json:"text"`
	Flag string `json:"flag"` // what sets it, if anything does
}

// EffectiveSetting is the value that a Kafka setting, or a key of a scenario such as
// replicas, ends up with.
type EffectiveSetting struct {
	// Owner is a place in the scenario: empty, cluster, topics/NAME, producers/NAME or groups/NAME.
	Owner  string `json:"owner"`
	Name   string `json:"name"`
	Value  string `json:"value"`
	Source Source `json:"source"`
}

// Source is where a value came from: a file, a note such as "default of Kafka 4.1", or both.
type Source struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	Note string `json:"note,omitempty"`
}

// String returns FILE:LINE, the note, or both.
func (s Source) String() string {
	place := s.File
	if s.Line > 0 {
		place += ":" + strconv.Itoa(s.Line)
	}
	if place != "" && s.Note != "" {
		place += ", "
	}
	return place + s.Note
}

// Edit is a change to a deployment, in the format of the file that it goes in.
type Edit struct {
	File  string `json:"file,omitempty"`  // empty if no file that was read can hold it
	Line  int    `json:"line,omitempty"`  // of the value that it replaces, if there is one
	Where string `json:"where,omitempty"` // such as the service or resource
	Text  string `json:"text"`            // one line or several
}
