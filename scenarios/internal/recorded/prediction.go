package recorded

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"time"
)

// Prediction is the model's answer to a case, stored before the case first ran on real Kafka.
// It is never written again, so it shows how far the model can be trusted with a new question.
type Prediction struct {
	Version int       `json:"version"`
	Date    time.Time `json:"date"`
	// Scenario has the case's expectation too, since that decides which times are compared.
	Scenario string    `json:"scenario"`
	Outcomes []Outcome `json:"outcomes"` // by seed, from 1
}

// ReadPrediction reads a stored prediction.
func ReadPrediction(path string) (*Prediction, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var p Prediction
	if err := json.Unmarshal(data, &p); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if p.Version != Version {
		return nil, fmt.Errorf("%s has format version %d; want %d", path, p.Version, Version)
	}
	return &p, nil
}

// Store writes a prediction with one line for each seed. It fails if the file exists.
func (p *Prediction) Store(path string) error {
	data, err := json.Marshal(p)
	if err != nil {
		return err
	}
	data = bytes.ReplaceAll(data, []byte(`{"verdict":`), []byte("\n"+`{"verdict":`))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if _, err := file.Write(append(data, '\n')); err != nil {
		_ = file.Close()
		return err
	}
	return file.Close()
}
