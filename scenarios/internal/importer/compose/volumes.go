package compose

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
	"github.com/kafkasim/kafkasim/model/conf"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/inventory"
	"github.com/kafkasim/kafkasim/scenarios/internal/importer/properties"
)

// mount is something mounted in a container.
type mount struct {
	source, target string
	storage        model.Storage
	from           model.Source
}

func (p *project) mounts(s service) []mount {
	var all []mount
	for _, d := range s.all("volumes") {
		m := mount{source: p.text(d.At("source")).Value, target: p.text(d.At("target")).Value, from: d.Source()}
		named := d.At("source").Present()
		if short := p.text(d).Value; short != "" { // [SOURCE:]TARGET[:MODE], where a source may start with a drive's letter
			at := strings.LastIndex(short, ":/")
			m.source, named = short[:max(at, 0)], at >= 0
			m.target, _, _ = strings.Cut(short[at+1:], ":")
		}
		switch m.storage = model.StoragePersistent; {
		case strings.EqualFold(d.Get("type").String(), "tmpfs"):
			m.storage = model.StorageMemory
		case !named: // docker compose up does not find an anonymous volume again after down
			m.storage = model.StorageContainer
		}
		all = append(all, m)
	}
	for _, d := range s.all("tmpfs") {
		target, _, _ := strings.Cut(p.text(d).Value, ":")
		all = append(all, mount{target: target, storage: model.StorageMemory})
	}
	return all
}

// storageOf returns the shortest life among the directories that hold the log, or "" if it cannot tell.
func storageOf(im image, c inventory.Config, mounts []mount) model.Storage {
	dirs := cmp.Or(c.Text("log.dirs"), im.dataDir, c.Text("log.dir"))
	if im.prefix != "" { // a known image, which has no other place for them
		dirs = cmp.Or(dirs, kafkaDataDir)
	}
	if e := c.Find("log.dirs"); dirs == "" || e != nil && e.Problem != nil {
		if slices.ContainsFunc(mounts, persists) {
			return ""
		}
		return model.StorageContainer
	}
	mounts = append([]mount{{target: "/", storage: model.StorageContainer}, {target: cmp.Or(im.volume, "/"), storage: model.StorageContainer}}, mounts...)
	storage := model.StoragePersistent
	for dir := range strings.SplitSeq(strings.ToLower(dirs), ",") {
		deepest := mounts[0]
		for _, m := range mounts {
			m.target = strings.TrimSuffix(path.Clean(strings.ToLower(m.target)), "/") + "/"
			if strings.HasPrefix(path.Clean(strings.TrimSpace(dir))+"/", m.target) && len(m.target) >= len(deepest.target) {
				deepest = m
			}
		}
		storage = inventory.ShorterLived(storage, deepest.storage)
	}
	return storage
}

// storage is [storageOf] a service, whose log may be on a volume and still not be found again.
func (p *project) storage(s service, im image, c inventory.Config, mounts []mount) model.Storage {
	storage := storageOf(im, c, mounts)
	keepsName := s.get("hostname").Present() || s.get("network_mode").String() == "host"
	if storage == model.StoragePersistent && im.perHost && c.Text("log.dirs") == "" && !keepsName {
		p.Warnf(s.own().Source(), "this image names the log's directory after the container, so a new container of service %s starts "+
			"with an empty one; want KAFKA_LOG_DIRS or a hostname", s.name)
		return model.StorageContainer
	}
	return storage
}

func persists(m mount) bool { return m.storage == model.StoragePersistent }

// mountedFile returns the name of the server.properties that is mounted, if any, and the line that mounts it.
func (p *project) mountedFile(mounts []mount) (string, model.Source) {
	for _, m := range mounts {
		name := beside(m.from.File, m.source)
		switch target := path.Clean(m.target); {
		case m.source == "":
			continue
		case slices.Contains([]string{"/mnt/shared/config", "/bitnami/kafka/config"}, target) && p.exists(path.Join(name, "server.properties")):
			return path.Join(name, "server.properties"), m.from
		case path.Base(target) == "server.properties":
			return name, m.from
		}
	}
	return "", model.Source{}
}

// ownConfig returns what the image sets where no file does.
func (p *project) ownConfig(im image, imageLine model.Source, given inventory.Config) (c inventory.Config) {
	if len(p.Static) > 0 {
		return nil
	}
	imageLine.Note = "the image's own default"
	alone := im.standalone && given.Count(func(name string) bool { return inventory.Known(model.RoleBroker, name) }) == 0
	if alone {
		c = append(c, inventory.Entry{Name: "process.roles", Value: bothRoles, From: imageLine})
	}
	if im.sample || alone {
		for _, name := range []string{inventory.OffsetsReplicas, inventory.TransactionsReplicas, inventory.TransactionsMinISR} {
			c = append(c, inventory.Entry{Name: name, Value: "1", From: imageLine})
		}
	}
	return c
}

func (p *project) mounted(name string, from model.Source) (inventory.Config, error) {
	if !p.exists(name) {
		return nil, inventory.Errorf(from, "the server.properties that is mounted here cannot be read; want it where the line says")
	}
	text, err := p.Load(name)
	if err != nil {
		return nil, err
	}
	lines, err := conf.Properties(name, text)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(p.Report.Files, func(f model.DeploymentFile) bool { return f.Name == name }) {
		p.Report.Files = append(p.Report.Files, model.DeploymentFile{Name: name, Format: "broker properties, mounted"})
	}
	return properties.Settings(p.Inventory, name, lines)
}
