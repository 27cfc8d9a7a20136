package anonymous

import (
	"regexp"
	"slices"
	"strings"
)

// commonWords is what the names of deployment files are usually made of.
const commonWords = `docker compose override kafka application bootstrap server broker brokers controller controllers producer consumer client
	cluster topic topics config configs configmap values main variables locals strimzi confluent bitnami msk zookeeper kraft node nodes pool pools
	nodepool statefulset deployment manifest manifests describe rdkafka librdkafka connect streams app service base local dev test staging prod production
	terraform auto yml yaml json properties tf tfvars ini conf cfg txt`

var shortNumber = regexp.MustCompile(`^\d{1,2}$`)

// CommonFileName reports whether a name is "." or is made only of common words and short numbers, as docker-compose.yml is.
func CommonFileName(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("._-", r) })
	const most = 5
	return !strings.HasPrefix(name, "-") && len(words) <= most && !slices.ContainsFunc(words, func(word string) bool {
		return !shortNumber.MatchString(word) && !slices.Contains(strings.Fields(commonWords), word)
	})
}
