package admin

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/model/conf"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/describe"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
	"github.com/kafkasim/kafkasim/scenarios/internal/input"
	"github.com/kafkasim/kafkasim/scenarios/internal/ordered"
)

const (
	brokersAtOnce    = 16
	topicsPerRequest = 200
	notOffered       = "the cluster does not offer that request"
)

// reader fills in a cluster. A refusal is noted there, and only a request without an answer is an error.
type reader struct {
	*describe.Cluster
	client *kgo.Client
	first  *peer // is asked what any broker can tell
}

// peer is a broker that is up.
type peer struct {
	*describe.Broker
	name     string
	to       *kgo.Broker
	versions *kmsg.ApiVersionsResponse
}

func (p *peer) offers(key kmsg.Key) bool {
	return slices.ContainsFunc(p.versions.ApiKeys, func(api kmsg.ApiVersionsResponseApiKey) bool { return api.ApiKey == int16(key) })
}

// Request makes a peer a [kmsg.Requestor].
func (p *peer) Request(ctx context.Context, request kmsg.Request) (kmsg.Response, error) {
	response, err := p.to.RetriableRequest(ctx, request)
	if err != nil {
		return nil, &failure{p.name + " did not answer " + kmsg.NameForKey(request.Key()), err}
	}
	return response, nil
}

// refusal names an error code, or returns "".
func refusal(code int16) string {
	if err := kerr.TypedErrorForCode(code); err != nil {
		return err.Message
	}
	return ""
}

func id(n int32) string { return strconv.Itoa(int(n)) }

func ids(numbers []int32) (all []string) {
	for _, n := range numbers {
		all = append(all, id(n))
	}
	return all
}

func text(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}

// bootstrap asks the given addresses until one answers. franz-go takes them in turn, but it stops at one that closes
// the connection or does not speak Kafka's protocol.
func (r *reader) bootstrap(ctx context.Context) (metadata *kmsg.MetadataResponse, err error) {
	for range r.client.SeedBrokers() {
		// A request that names no topic cannot create one.
		metadata, err = kmsg.NewPtrMetadataRequest().RequestWith(ctx, r.client)
		if _, refused := errors.AsType[*kerr.Error](err); err == nil || refused || ctx.Err() != nil {
			break
		}
	}
	return metadata, err
}

func (r *reader) read(ctx context.Context, topics []string) error {
	metadata, err := r.bootstrap(ctx)
	switch {
	case err != nil:
		return err
	case len(metadata.Brokers) == 0 || len(metadata.Brokers) > maxBrokers || len(metadata.Topics) > maxTopics:
		return input.Errorf("the cluster lists %d brokers and %d topics; want 1 to %d brokers and at most %d topics", len(metadata.Brokers), len(metadata.Topics), maxBrokers, maxTopics)
	}
	slices.SortFunc(metadata.Brokers, func(a, b kmsg.MetadataResponseBroker) int { return int(a.NodeID) - int(b.NodeID) })
	err = ordered.Do(ctx, brokersAtOnce, int64(len(metadata.Brokers)),
		func(i int64) (*peer, error) { return r.readBroker(ctx, metadata.Brokers[i]) },
		func(i int64, p *peer) {
			if r.Brokers = append(r.Brokers, p.Broker); i == 0 {
				r.first = p
			}
		})
	if err != nil {
		return err
	}
	r.takeFeatures()
	r.takeTopics(metadata.Topics)
	for _, step := range []func(context.Context) error{r.readFenced, r.readQuorum, r.readReassignments} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return r.readTopicSettings(ctx, topics)
}

func (r *reader) readBroker(ctx context.Context, b kmsg.MetadataResponseBroker) (p *peer, err error) {
	p = &peer{
		Broker: &describe.Broker{ID: id(b.NodeID), Rack: text(b.Rack), Settings: describe.Settings{Unread: notOffered}}, to: r.client.Broker(int(b.NodeID)),
		name: fmt.Sprintf("broker %d, which the cluster advertises at %.300q,", b.NodeID, net.JoinHostPort(b.Host, id(b.Port))),
	}
	request := kmsg.NewPtrApiVersionsRequest()
	request.ClientSoftwareName, request.ClientSoftwareVersion = "kafkasim", "1"
	if p.versions, err = request.RequestWith(ctx, p); err != nil {
		return nil, err
	}
	if p.offers(kmsg.DescribeConfigs) {
		if err := p.readSettings(ctx, kmsg.ConfigResourceTypeBroker, map[string]*describe.Settings{p.ID: &p.Settings}); err != nil {
			return nil, err
		}
	}
	p.Release = releaseOf(p.versions)
	if !p.offers(kmsg.DescribeLogDirs) {
		return p, nil
	}
	// An empty list, unlike none, asks for the directories without their partitions.
	dirs, err := (&kmsg.DescribeLogDirsRequest{Topics: []kmsg.DescribeLogDirsRequestTopic{}}).RequestWith(ctx, p)
	if err != nil {
		return nil, err
	}
	for _, dir := range dirs.Dirs[:min(len(dirs.Dirs), inventory.MaxDisks+1)] {
		p.LogDirs, p.FailedDir = append(p.LogDirs, dir.Dir), p.FailedDir || dir.ErrorCode != 0
	}
	slices.Sort(p.LogDirs)
	return p, nil
}

// readSettings fills in the settings of some resources, by their names.
func (p *peer) readSettings(ctx context.Context, kind kmsg.ConfigResourceType, of map[string]*describe.Settings) error {
	request := &kmsg.DescribeConfigsRequest{IncludeSynonyms: true}
	for name, settings := range of {
		request.Resources = append(request.Resources, kmsg.DescribeConfigsRequestResource{ResourceType: kind, ResourceName: name})
		settings.Unread = "the answer leaves them out"
	}
	response, err := request.RequestWith(ctx, p)
	if err != nil {
		return err
	}
	for _, resource := range response.Resources {
		settings := of[resource.ResourceName]
		if settings == nil {
			continue
		}
		*settings = describe.Settings{Unread: refusal(resource.ErrorCode)}
		for _, c := range resource.Configs[:min(len(resource.Configs), inventory.MaxSettings)] {
			if s, wanted := settingOf(c, kind); wanted {
				settings.List = append(settings.List, s)
			}
		}
	}
	return nil
}

func settingOf(c kmsg.DescribeConfigsResponseResourceConfig, kind kmsg.ConfigResourceType) (s describe.Setting, wanted bool) {
	const longest = 4096
	if c.IsSensitive || c.Value == nil || conf.Secret(c.Name) || len(c.Name)+len(*c.Value) > longest {
		return s, false
	}
	s = describe.Setting{Name: c.Name, Value: *c.Value, Default: c.IsDefault || c.Source == kmsg.ConfigSourceDefaultConfig}
	given := slices.DeleteFunc(c.ConfigSynonyms, func(synonym kmsg.DescribeConfigsResponseResourceConfigConfigSynonym) bool {
		return synonym.Source == kmsg.ConfigSourceDefaultConfig || synonym.Source == kmsg.ConfigSourceDynamicTopicConfig || synonym.Value == nil
	})
	if kind == kmsg.ConfigResourceTypeBroker {
		// Kafka gives log.retention.hours the source of log.retention.ms, if only that is set.
		own := func(synonym kmsg.DescribeConfigsResponseResourceConfigConfigSynonym) bool {
			return synonym.Name == c.Name
		}
		s.Default = s.Default || len(given) > 0 && !slices.ContainsFunc(given, own)
		return s, true
	}
	// The first version of the answer has no source.
	s.Inherited = s.Default || c.Source > kmsg.ConfigSourceDynamicTopicConfig
	if len(given) > 0 && len(given[0].Name)+len(*given[0].Value) <= longest {
		s.BrokerName, s.BrokerValue = given[0].Name, *given[0].Value
	}
	return s, inventory.Known(model.RoleTopic, c.Name)
}

const metadataVersion = "metadata.version"

// releaseAt returns the oldest release that has a level of metadata.version, or the newest if none has.
func releaseAt(level int16) (release string) {
	for _, release = range model.Releases() {
		has := false
		if versions := kversion.FromString(release + ".0"); versions != nil {
			versions.EachSupportedFeature(func(name string, _, highest int16) { has = has || name == metadataVersion && level <= highest })
		}
		if has {
			break
		}
	}
	return release
}

// releaseOf tells a broker's release by what it supports, or returns "".
func releaseOf(versions *kmsg.ApiVersionsResponse) string {
	for _, f := range versions.SupportedFeatures {
		if f.Name == metadataVersion {
			return releaseAt(f.MaxVersion)
		}
	}
	release, _ := conf.Release(kversion.FromApiVersionsResponse(versions).VersionGuess()) // it refuses a guess that is not exact
	return release
}

func (r *reader) takeFeatures() {
	for _, f := range r.first.versions.FinalizedFeatures {
		if f.Name == metadataVersion {
			r.MetadataRelease, r.Features = releaseAt(f.MaxVersionLevel), map[string]int{}
		}
	}
	for _, f := range r.first.versions.FinalizedFeatures {
		if r.Features != nil {
			r.Features[f.Name] = int(f.MaxVersionLevel)
		}
	}
	// Only a broker with ZooKeeper takes the controller's LeaderAndIsr.
	if r.first.offers(kmsg.LeaderAndISR) {
		r.Mode = model.ZooKeeper
	} else if r.Features != nil {
		r.Mode = model.KRaft
	}
}

func (r *reader) takeTopics(topics []kmsg.MetadataResponseTopic) {
	for _, listed := range topics {
		t := &describe.Topic{Name: text(listed.Topic), Unread: refusal(listed.ErrorCode), Settings: describe.Settings{Unread: notOffered}}
		for _, p := range listed.Partitions {
			if t.Partitions = append(t.Partitions, describe.Partition{Number: int(p.Partition), Replicas: ids(p.Replicas), ISR: ids(p.ISR)}); len(p.Replicas) == 0 {
				t.Unread = "a partition has no replicas"
			}
		}
		if t.Unread == "" && t.Partitions == nil {
			t.Unread = "it has no partitions"
		}
		slices.SortFunc(t.Partitions, func(a, b describe.Partition) int { return a.Number - b.Number })
		r.Topics = append(r.Topics, t)
	}
	slices.SortFunc(r.Topics, func(a, b *describe.Topic) int { return strings.Compare(a.Name, b.Name) })
}

// readFenced finds the racks of the brokers that are down, which Kafka tells from 4.0 on.
func (r *reader) readFenced(ctx context.Context) error {
	if !r.first.offers(kmsg.DescribeCluster) {
		return nil
	}
	request := kmsg.NewPtrDescribeClusterRequest()
	request.IncludeFencedBrokers = true
	response, err := request.RequestWith(ctx, r.first)
	if err != nil {
		return err
	}
	r.FencedRacks = map[string]string{}
	for _, b := range response.Brokers {
		if b.IsFenced {
			r.FencedRacks[id(b.NodeID)] = text(b.Rack)
		}
	}
	return nil
}

func (r *reader) readQuorum(ctx context.Context) error {
	if r.QuorumUnread = notOffered; r.Mode == model.ZooKeeper || !r.first.offers(kmsg.DescribeQuorum) {
		return nil
	}
	response, err := (&kmsg.DescribeQuorumRequest{Topics: []kmsg.DescribeQuorumRequestTopic{
		{Topic: "__cluster_metadata", Partitions: []kmsg.DescribeQuorumRequestTopicPartition{{Partition: 0}}},
	}}).RequestWith(ctx, r.first)
	if err != nil {
		return err
	}
	r.QuorumUnread = refusal(response.ErrorCode)
	for _, t := range response.Topics {
		for _, p := range t.Partitions {
			r.QuorumUnread = refusal(p.ErrorCode)
			for _, voter := range p.CurrentVoters[:min(len(p.CurrentVoters), inventory.MaxVoters+1)] {
				r.Voters = append(r.Voters, id(voter.ReplicaID))
			}
		}
	}
	return nil
}

// readReassignments goes to the controller, as ZooKeeper mode demands.
func (r *reader) readReassignments(ctx context.Context) error {
	if r.ReassignmentsUnread = notOffered; !r.first.offers(kmsg.ListPartitionReassignments) {
		return nil
	}
	response, err := kmsg.NewPtrListPartitionReassignmentsRequest().RequestWith(ctx, r.client)
	if refused, ok := errors.AsType[*kerr.Error](err); ok {
		r.ReassignmentsUnread = refused.Message
		return nil
	} else if err != nil {
		return &failure{"the controller did not answer ListPartitionReassignments", err}
	}
	r.ReassignmentsUnread = refusal(response.ErrorCode)
	for _, moving := range response.Topics {
		i, found := slices.BinarySearchFunc(r.Topics, moving.Topic, func(t *describe.Topic, name string) int { return strings.Compare(t.Name, name) })
		for _, p := range moving.Partitions {
			if found && p.Partition >= 0 && int(p.Partition) < len(r.Topics[i].Partitions) {
				r.Topics[i].Partitions[p.Partition].Removing = ids(p.RemovingReplicas)
			}
		}
	}
	return nil
}

func (r *reader) readTopicSettings(ctx context.Context, named []string) error {
	if !r.first.offers(kmsg.DescribeConfigs) {
		return nil
	}
	ofBrokers := r.BrokersRead()
	for topics := range slices.Chunk(r.Topics, topicsPerRequest) {
		asked := map[string]*describe.Settings{}
		for _, t := range topics {
			t.Settings.Unread = ""
			if t.Unread == "" && (len(named) == 0 || slices.Contains(named, t.Name) || t.Name == inventory.OffsetsTopic || t.Name == inventory.TransactionsTopic) {
				asked[t.Name] = &t.Settings
			}
		}
		if len(asked) == 0 {
			continue
		}
		if err := r.first.readSettings(ctx, kmsg.ConfigResourceTypeTopic, asked); err != nil {
			return err
		}
		// Brokers may differ, and the answer has only what a topic inherits from this one.
		for _, settings := range asked {
			var kept []describe.Setting
			for _, s := range settings.List {
				if !ofBrokers {
					kept = append(kept, s)
				} else if !s.Inherited {
					kept = append(kept, describe.Setting{Name: s.Name, Value: s.Value})
				}
			}
			settings.List = kept
		}
	}
	return nil
}
