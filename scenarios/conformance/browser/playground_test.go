package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPlayground(t *testing.T) {
	p := buildPlayground(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *playground)
	}{
		{"pick and edit", pickAndEdit}, {"controls", changeTheControls}, {"time", moveThroughTime}, {"share", shareARun},
		{"check", checkADeployment}, {"folder", checkAFolder}, {"links", openUnfriendlyLinks}, {"offline", workOffline},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, p) })
	}
}

func pickAndEdit(t *testing.T, p *playground) {
	v := p.visit(t, "")
	v.result("story")
	assert.Equal(t, "The cluster lost 240 of 240 acknowledged records.", v.text("#headline"))
	v.look("first")
	assert.Empty(t, evaluate[[]string](v.tab, `[...document.querySelectorAll("input, select, textarea, button, progress, iframe[src]")]
		.filter(e => e.offsetParent && !e.labels?.length && !e.ariaLabel && !e.title && !(e.tagName == "BUTTON" && e.innerText)).map(e => e.outerHTML)`), "controls without a name")

	v.enter("#story", "kip-966")
	v.result("story")
	assert.Contains(t, v.text("#description"), "the last replica standing loses power")
	assert.Equal(t, "The cluster lost 100 of 100 acknowledged records.", v.text("#headline"))
	v.enter("#variant", "fixed")
	v.result("story")
	assert.Equal(t, "The cluster lost none of 100 acknowledged records.", v.text("#headline"))
	v.checkDigest(t.TempDir())

	v.click("#edit")
	text := v.value("#text")
	before, _, _ := strings.Cut(text, "power-loss:")
	line := 1 + strings.Count(before, "\n")
	v.enter("#text", strings.Replace(text, "power-loss:", "power-los:", 1))
	v.await(`document.querySelector("#lines .wrong")`)
	assert.Equal(t, fmt.Sprint(line), v.text("#lines .wrong"))
	assert.Regexp(t, fmt.Sprintf(`^Line %d: .*power-los`, line), v.text("#text-problem"))
	assert.True(t, evaluate[bool](v.tab, `document.querySelector("#outcome").inert`), "the result is not that of this text")
	v.look("mistake")
	v.click("#go-to-line")
	assert.Equal(t, "  - {at: 20s, power-los: broker/1, for: 10s}", evaluate[string](v.tab, `(e => e.value.slice(e.selectionStart, e.selectionEnd))(document.activeElement)`))

	// A mistake that only shows against the rest of the scenario has its line too.
	v.enter("#text", strings.Replace(text, "power-loss: broker/1", "power-loss: broker/9", 1))
	v.await(`document.querySelector("#text-problem").innerText.includes("broker/9")`)
	assert.Equal(t, fmt.Sprint(line), v.text("#lines .wrong"))

	v.enter("#text", strings.Replace(text, "records: 100, config", "records: 60, config", 1))
	v.do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	v.result("story")
	assert.Equal(t, "The cluster lost none of 60 acknowledged records.", v.text("#headline"))
	assert.Empty(t, v.text("#text-problem"))

	v.enter("#story", "power-outage")
	v.enter("#story", "")
	v.result("story")
	assert.Contains(t, v.value("#text"), "records: 60", "a look at another story keeps the visitor's own")
}

func changeTheControls(t *testing.T, p *playground) {
	v := p.visit(t, "")
	v.result("story")
	v.click("#prevent")
	v.result("story")
	assert.Contains(t, v.text("#findings"), "flush.messages=1 prevents this")

	seen := map[string]bool{}
	for _, step := range []struct{ story, control, value, headline string }{
		{"power-outage", "flush", "every record", "The cluster lost none of 240 acknowledged records."},
		{"isolated-leader", "acks", "all", "The cluster lost none of 750 acknowledged records."},
		{"isr-of-one", "minISR", "2", "The cluster lost none"},
		{"kip-966", "kafka", "4.1", "The cluster lost none of 100 acknowledged records."},
	} {
		timeline := func() string {
			return evaluate[string](v.tab, v.inReport("story", `querySelector("svg.chart").innerHTML`))
		}
		v.enter("#story", step.story)
		v.result("story")
		assert.Regexp(t, `^The cluster lost \d`, v.text("#headline"))
		seen[timeline()] = true
		if step.story == "isolated-leader" {
			v.enter("#time", evaluate[string](v.tab, `String(document.querySelector("#time").max >> 1)`))
			v.look("deposed")
		}

		v.enter("#story-controls-"+step.control, step.value)
		v.result("story")
		assert.Contains(t, v.text("#headline"), step.headline)
		assert.False(t, seen[timeline()], "the timeline has changed")
		v.checkDigest(t.TempDir())
	}
	rows := texts(v.tab, "#earlier-rows tr", "td")
	assert.Equal(t, []string{"0", "100"}, []string{rows[0][1], rows[1][1]})
	v.look("fixed")
}

func moveThroughTime(t *testing.T, p *playground) {
	v := p.visit(t, "#story=kip-966")
	v.result("story")
	const broker1, broker3 = ".replica:nth-child(1)", ".replica:nth-child(3)"
	pins := func() int { return evaluate[int](v.tab, `document.querySelectorAll(".log .pin").length`) }

	v.do(chromedp.Focus("#time"), chromedp.KeyEvent(kb.Home))
	assert.Equal(t, "0.000s Leader: broker 1, epoch 0 ISR: 1, 2, 3", v.text(".state"))
	assert.Zero(t, pins())

	// Every state in which the record is somewhere new, by the keyboard alone.
	var states []string
	for v.do(chromedp.Focus("#next")); !strings.Contains(v.text("#notes"), "The run ends"); v.do(chromedp.KeyEvent(kb.Enter)) {
		states = append(states, v.text("#leader")+" | "+v.text("#isr")+" | "+v.text("#record"))
	}
	all := strings.Join(states, "\n")
	assert.Contains(t, all, "Leader: broker 1, epoch 0 | ISR: 1, 2, 3 | Record 0 is not acknowledged yet. It is only in the page cache on broker 1.")
	assert.Contains(t, all, "Leader: broker 1, epoch 0 | ISR: 1 | Record 0 is acknowledged. It is only in the page cache on brokers 1, 2 and 3.")
	assert.Regexp(t, `Leader: none .* on brokers 2 and 3\.`, all)
	assert.Contains(t, all, "Record 0 is acknowledged. It is on disk on brokers 2 and 3.")

	assert.Equal(t, "Go to where record 0 disappears", v.text("#to-loss"))
	v.click("#to-loss")
	assert.Equal(t, "Record 0 is acknowledged. No broker has it.", v.text("#record"))
	assert.Contains(t, v.text("#notes"), "truncates its log from 100 to 0")
	assert.Contains(t, v.text(broker1), "leader in ISR Log end 0")
	assert.Zero(t, pins())
	v.look("gone")
	gone := v.text("#clock")

	v.do(chromedp.Focus("#time"), chromedp.KeyEvent(kb.ArrowLeft))
	assert.Equal(t, 1, pins())
	v.do(chromedp.KeyEvent(kb.ArrowLeft + kb.ArrowLeft))
	v.click("#play")
	v.await(`document.querySelector("#play").innerText == "Play"`)
	assert.Equal(t, gone, v.text("#clock"), "playing stops at the loss")
	assert.Contains(t, v.text(broker3), "the log is empty")
}

func shareARun(t *testing.T, p *playground) {
	v := p.visit(t, "#story=isolated-leader")
	v.result("story")
	v.checkDigest(t.TempDir())
	assert.Contains(t, evaluate[string](v.tab, v.inReport("story", "body.innerText")), "is not linearizable")

	const markup = `<img id=made src=x onerror=alert(1)> '; touch made; ' $(touch made) </textarea>`
	v.click("#edit")
	v.enter("#text", fmt.Sprintf("version: 1\ndescription: %q\nduration: 20s\nprofile: leader-isolation\n", markup))
	v.enter("#seed", "18446744073709551615")
	v.enter("#story-controls-acks", "1")
	v.result("story")
	v.click("#to-loss")
	digest, state := v.text("#digest"), v.text("#player")

	dir := t.TempDir()
	v.checkDigest(dir)
	assert.NoFileExists(t, filepath.Join(dir, "made"))

	_, err := chromedp.Call(v.ctx, browser.SetPermission, browser.SetPermissionParams{Permission: &browser.PermissionDescriptor{Name: "clipboard-read"}, Setting: browser.PermissionSettingGranted, Origin: v.host.URL})
	require.NoError(t, err)
	var link string
	for _, what := range []string{"command", "link"} {
		v.click("#story-share .copy-" + what)
		v.await(fmt.Sprintf(`document.querySelector("#story-share").innerText.includes("The %s is on the clipboard")`, what))
		link = promised[string](v, `navigator.clipboard.readText()`)
		assert.Equal(t, v.value("#story-share ."+what), link)
	}

	v.follow(link)
	v.result("story")
	assert.Equal(t, digest, v.text("#digest"))
	assert.Equal(t, state, v.text("#player"))
	assert.Equal(t, markup, v.text("#description"))
	assert.False(t, evaluate[bool](v.tab, `Boolean(document.querySelector("#made, img"))`))
}

// secretFiles is a deployment with a secret in each place where text can stand.
func secretFiles(t *testing.T) (dir string, paths []string) {
	dir = t.TempDir()
	for _, file := range [][2]string{
		{"docker-compose.yml", `# The admin's password is HUSH-comment.
services:
  HUSH-service:
    image: apache/kafka:${VERSION}
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_BROKER_RACK: HUSH-rack
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: ${REPLICAS}
      KAFKA_SSL_KEY_PASSWORD: ${PASSWORD}
      KAFKA_HUSH_UNKNOWN_KEY: HUSH-value
`},
		{".env", "VERSION=3.9.0\nREPLICAS=1\nPASSWORD=HUSH-variable\n"},
		{"HUSH-<b id=made>.properties", `acks=1
linger.ms=20
client.id=HUSH-client
partitioner.class=com.HUSH.Partitioner
sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username="a" password="HUSH-jaas";
`},
		{"consumer.properties", "group.id=HUSH-group\nauto.offset.reset=earliest\ngroup.instance.id=HUSH-token\n"},
	} {
		paths = append(paths, filepath.Join(dir, file[0]))
		require.NoError(t, os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o600))
	}
	return dir, paths
}

// drop drags files or folders from the desktop onto the page.
func (v *visit) drop(paths ...string) {
	v.t.Helper()
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
	for _, kind := range []input.DispatchDragEventType{input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop} {
		_, err := chromedp.Call(v.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: 200, Y: 30, Data: data})
		require.NoError(v.t, err)
	}
}

// checkPage runs a command of the check in a directory. The page that it writes must be the one in the playground.
func (v *visit) checkPage(dir, command string) {
	v.t.Helper()
	v.playground.shell(v.t, dir, command)
	page, err := os.ReadFile(filepath.Join(dir, "kafkasim-check.html"))
	require.NoError(v.t, err)
	parsed := evaluate[string](v.tab, fmt.Sprintf(`new DOMParser().parseFromString(%q, "text/html").querySelector("main").innerHTML`, page))
	assert.Equal(v.t, parsed, evaluate[string](v.tab, v.inReport("check", `querySelector("main").innerHTML`)))
}

func checkADeployment(t *testing.T, p *playground) {
	v := p.visit(t, "")
	v.result("story")
	promised[bool](v, `navigator.serviceWorker.ready.then(() => true)`)
	v.do(chromedp.Focus("#story-tab"), chromedp.KeyEvent(kb.ArrowRight))
	v.look("check-empty")
	v.mutex.Lock()
	v.requests = nil
	v.mutex.Unlock()

	dir, paths := secretFiles(t)
	v.enter("#seeds", "3")
	v.drop(paths[0])
	v.await(`document.querySelector("#files li")`)
	require.Equal(t, "failed", v.settle("check"))
	assert.Regexp(t, `^docker-compose.yml:\d+: .*REPLICAS`, v.text("#check-status"))
	v.look("check-mistake")

	v.do(chromedp.SetUploadFiles("#file-input", paths[1:]))
	v.await(`document.querySelector("#check-status progress").value > 0`)
	v.look("check-busy")
	v.result("check")
	assert.Contains(t, evaluate[string](v.tab, v.inReport("check", "body.innerText")), "power-outage")
	assert.False(t, evaluate[bool](v.tab, `Boolean(document.querySelector("#made") || `+v.inReport("check", `querySelector("#made")`)+`)`))
	v.look("check")
	evaluate[bool](v.tab, v.inReport("check", `querySelector('a[href="#assumptions"]').click(), true`))
	v.await(`scrollY > innerHeight`) // a link within the report scrolls the page around it

	command := v.value("#check-share .command")
	assert.Equal(t, "kafkasim check docker-compose.yml FILE2 consumer.properties --seeds 3 --html kafkasim-check.html", command)
	assert.Regexp(t, `#check=3&engine=\d+$`, v.value("#check-share .link"))
	v.checkPage(dir, strings.Replace(command, "FILE2", "'"+filepath.Base(paths[2])+"'", 1))

	v.enter("#incident", "power-outage")
	v.click("#open-incident")
	v.await(`document.querySelector("#description").innerText.includes("checked deployment")`)
	v.result("story")
	assert.Regexp(t, `^The cluster lost \d`, v.text("#headline"))
	v.checkDigest(t.TempDir())
	v.look("incident")
	shared := v.value("#story-share .command") + v.value("#text") + evaluate[string](v.tab, "location.href")
	assert.Contains(t, shared, "linger.ms: 20")
	assert.NotContains(t, strings.ToUpper(shared), "HUSH")

	// Neither the page nor a worker can reach even the page's own host.
	const attempt = `fetch(location.origin + "/leak").then(() => "sent", () => "refused")`
	assert.Equal(t, "refused", promised[string](v, attempt))
	assert.Equal(t, "refused", promised[string](v, fmt.Sprintf(`new Promise(resolve => {
		new Worker(URL.createObjectURL(new Blob([%q], {type: "text/javascript"}))).onmessage = e => resolve(e.data);
	})`, attempt+".then(postMessage)")))
	v.mutex.Lock()
	assert.Empty(t, v.requests)
	v.mutex.Unlock()

	// The link's scenario is compressed, so only opening the link shows what it holds.
	digest := v.text("#digest")
	v.follow(v.value("#story-share .link"))
	v.result("story")
	assert.Equal(t, digest, v.text("#digest"))
	assert.NotContains(t, strings.ToUpper(v.value("#text")), "HUSH")
}

// A whole check is slow, so this one goes only as far as the import.
func checkAFolder(t *testing.T, p *playground) {
	dir := t.TempDir()
	file := filepath.Join(dir, "deploy", "kafka", "server.properties")
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
	const broker = "process.roles=broker,controller\nnode.id=1\ncontroller.quorum.voters=1@a:9093\n"
	require.NoError(t, os.WriteFile(file, []byte(broker+"min.insync.replicas=many\n"), 0o600))

	v := p.visit(t, "#check=3&flush=every+record")
	v.await(`!document.querySelector("#check-view").hidden`)
	assert.Equal(t, []string{"3", "every record"}, []string{v.value("#seeds"), v.value("#check-controls-flush")})
	v.drop(dir)
	v.await(`document.querySelector("#files li")`)
	require.Equal(t, "failed", v.settle("check"))
	refusal := v.text("#check-status")
	assert.Contains(t, refusal, "deploy/kafka/server.properties:4: ")
	assert.Contains(t, strings.Join(strings.Fields(p.shell(t, dir, "! kafkasim check . 2>&1")), " "), refusal)

	require.NoError(t, os.WriteFile(file, []byte(broker), 0o600))
	require.NoError(t, os.Chtimes(file, time.Time{}, time.Now().Add(time.Hour)))
	v.click("#check")
	require.Equal(t, "failed", v.settle("check"))
	assert.Contains(t, v.text("#check-status"), "server.properties has changed or moved")

	for _, add := range []func(){func() { v.drop(dir) }, func() { v.click("#example") }} {
		v.click("#files button")
		add()
		v.await(`(e => e.offsetParent && e.value > 0)(document.querySelector("#check-status progress"))`)
		v.click("#check-status button")
		assert.Equal(t, "Cancelled.", v.text("#check-status"))
	}
}

func openUnfriendlyLinks(t *testing.T, p *playground) {
	v := p.visit(t, "#story=retention-week")
	assert.Equal(t, "idle", v.settle("story"))
	assert.Contains(t, v.text("#link-notes"), "It starts only if you press Run.")
	assert.True(t, evaluate[bool](v.tab, `document.querySelector("#outcome").hidden`))
	v.await(`document.querySelector("#description").innerText`)
	v.look("large-link")

	navigate := func(fragment string) { evaluate[string](v.tab, fmt.Sprintf("location.hash = %q", fragment)) }
	for fragment, message := range map[string]string{
		"story=<b id=made>":                       "the catalog has no story",
		"scenario=AAAA":                           "damaged or cut short",
		"story=default&acks=<b id=made>":          "want one of 0, 1, all",
		"scenario=" + strings.Repeat("A", 20_000): "too long",
	} {
		navigate(fragment)
		v.await(fmt.Sprintf(`document.querySelector("#link-notes").innerText.includes(%q)`, message))
		assert.False(t, evaluate[bool](v.tab, `Boolean(document.querySelector("#made"))`))
	}

	// The page's limit on a link's run is made to pass as soon as it is set.
	evaluate[bool](v.tab, `(real => window.setTimeout = (f, ms) => ms == 30000 ? queueMicrotask(f) : real(f, ms))(window.setTimeout.bind(window)), true`)
	navigate("story=power-outage")
	v.await(`document.querySelector("#story-status").innerText.includes("was stopped after 30 seconds")`)
	v.click("#run")
	v.result("story")
}

func workOffline(t *testing.T, p *playground) {
	v := p.visit(t, "")
	v.result("story")
	digest := v.text("#digest")
	promised[bool](v, `navigator.serviceWorker.ready.then(() => true)`)
	v.host.Close()

	v.click("#edit")
	v.enter("#text", "version: 1\nduration: 10h\n")
	v.click("#run")
	v.await(`document.querySelector("#story-status progress").value > 0`)
	v.look("busy")
	v.do(chromedp.KeyEvent(kb.Escape))
	assert.Equal(t, "idle", v.settle("story"))
	assert.Equal(t, "Cancelled.", v.text("#story-status"))

	v.enter("#story", "power-outage")
	v.result("story")
	assert.Equal(t, digest, v.text("#digest"))

	v.follow(v.url + "index.html#story=power-outage")
	v.result("story")
	assert.Equal(t, digest, v.text("#digest"))
}
