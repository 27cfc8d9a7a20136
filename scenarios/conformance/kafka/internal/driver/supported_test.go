//go:build linux

package driver

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkasim/kafkasim/model"
)

func TestAPartitionThatNeverReturnsIsRefused(t *testing.T) {
	planWith := func(replicas int) error {
		const text = "version: 1\ntopics: {orders: {replicas: %d}}\ngroups: {}\nduration: 3s\nfaults: [{at: 1s, kill: leader(orders/0), for: forever}]\n"
		scenario, err := model.ParseScenario("scenario.yaml", fmt.Appendf(nil, text, replicas))
		require.NoError(t, err)
		_, err = plan(scenario, Options{Seed: 1})
		return err
	}
	assert.ErrorContains(t, planWith(1), "does not recover")
	assert.NoError(t, planWith(3))
}
