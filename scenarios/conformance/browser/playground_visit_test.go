package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// playground is the static site and the command, built from this tree, and a chromium to visit the site with.
type playground struct {
	site, bin string
	chromium  context.Context
}

func buildPlayground(t *testing.T) *playground {
	t.Helper()
	p := &playground{site: t.TempDir(), bin: t.TempDir()}
	for _, args := range [][]string{{"run", "./cmd/playground", "--out", p.site}, {"build", "-o", p.bin, "./cmd/kafkasim"}} {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir = "../../.."
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WSURLReadTimeout(time.Minute))...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	require.NoError(t, chromedp.Do(ctx))
	p.chromium = ctx
	return p
}

// shell runs a copied command in a directory, and returns what it prints.
func (p *playground) shell(t *testing.T, dir, command string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + p.bin + ":/usr/bin:/bin"}
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s\n%s", command, &stderr)
	return string(out)
}

// visit is one tab on a host of its own, and so with its own origin and caches.
type visit struct {
	*tab
	playground *playground
	host       *httptest.Server
	url        string

	mutex    sync.Mutex
	requests []string
}

// visit opens the site on a poor host: under a path, and with no type for the simulator that a browser could use.
// The test fails if any script throws.
func (p *playground) visit(t *testing.T, fragment string) *visit {
	t.Helper()
	v := &visit{playground: p}
	files := http.StripPrefix("/tools/kafka/", http.FileServer(http.Dir(p.site)))
	v.host = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v.mutex.Lock()
		v.requests = append(v.requests, r.URL.Path)
		v.mutex.Unlock()
		if strings.HasSuffix(r.URL.Path, ".bin") {
			w.Header().Set("Content-Type", "text/plain")
		}
		files.ServeHTTP(w, r)
	}))
	t.Cleanup(v.host.Close)
	v.url = v.host.URL + "/tools/kafka/"

	var thrown []string
	ctx, stopTimer := context.WithTimeout(p.chromium, 8*time.Minute)
	t.Cleanup(stopTimer)
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		if e, ok := event.(*runtime.EventExceptionThrown); ok {
			v.mutex.Lock()
			defer v.mutex.Unlock()
			details, _ := json.Marshal(e.ExceptionDetails)
			thrown = append(thrown, string(details))
		}
	}))
	t.Cleanup(func() {
		closeTab()
		v.mutex.Lock()
		defer v.mutex.Unlock()
		assert.Empty(t, thrown)
	})
	v.tab = &tab{t, ctx}
	v.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(v.url+fragment))
	v.await(`document.querySelector("#loading").hidden`)
	return v
}

func (v *visit) do(steps ...chromedp.Action[chromedp.Void]) {
	v.t.Helper()
	require.NoError(v.t, chromedp.Do(v.ctx, steps...))
}

// await waits until some JavaScript is true. chromedp's own polling needs eval, which the page forbids.
func (v *visit) await(condition string) {
	v.t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !evaluate[bool](v.tab, "Boolean("+condition+")"); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			v.t.Fatalf("the page never had %s:\n%s", condition, v.text("body"))
		}
	}
}

// settle waits until a view has stopped working, and returns its state.
func (v *visit) settle(view string) string {
	v.t.Helper()
	state := fmt.Sprintf(`document.querySelector("#%s-status").dataset.state`, view)
	v.await(fmt.Sprintf(`%s && %[1]s != "busy"`, state))
	return evaluate[string](v.tab, state)
}

// result waits until a view has its result.
func (v *visit) result(view string) {
	v.t.Helper()
	if v.settle(view) != "done" {
		v.t.Fatalf("there is no result: %s", v.text("#"+view+"-status"))
	}
	v.await(v.inReport(view, `body?.innerText`))
}

func (v *visit) inReport(view, property string) string {
	return fmt.Sprintf(`document.querySelector("#%s-report iframe").contentDocument.%s`, view, property)
}

func (v *visit) text(selector string) string {
	v.t.Helper()
	return strings.Join(strings.Fields(evaluate[string](v.tab, fmt.Sprintf(`document.querySelector(%q).innerText`, selector))), " ")
}

func (v *visit) value(selector string) string {
	v.t.Helper()
	return evaluate[string](v.tab, fmt.Sprintf(`document.querySelector(%q).value`, selector))
}

// enter gives a field a value, with the events of a visitor's input.
func (v *visit) enter(selector, value string) {
	v.t.Helper()
	quoted, err := json.Marshal(value)
	require.NoError(v.t, err)
	require.Equal(v.t, value, evaluate[string](v.tab, fmt.Sprintf(`(field => {
		field.value = %s;
		const taken = field.value;
		for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, {bubbles: true}));
		return taken;
	})(document.querySelector(%q))`, quoted, selector)))
}

func (v *visit) click(selector string) { v.t.Helper(); v.do(chromedp.Click(selector)) }

// follow opens a link in this tab, as a fresh page.
func (v *visit) follow(link string) {
	v.t.Helper()
	v.do(chromedp.Navigate("about:blank"), chromedp.Navigate(link))
	v.await(`document.querySelector("#loading").hidden`)
}

// promised returns the value of a promise.
func promised[T any](v *visit, script string) T {
	v.t.Helper()
	value, err := chromedp.Run(v.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	require.NoError(v.t, err)
	return value
}

// checkDigest runs the page's command, which must come to the page's digest.
func (v *visit) checkDigest(dir string) {
	v.t.Helper()
	var result struct{ Digest string }
	require.NoError(v.t, json.Unmarshal([]byte(v.playground.shell(v.t, dir, v.value("#story-share .command")+" --json")), &result))
	assert.Len(v.t, result.Digest, 16)
	assert.Equal(v.t, result.Digest, v.text("#digest"))
}

// look makes the window a phone's and then a desktop's. The page must not scroll sideways in either.
func (v *visit) look(name string) {
	v.t.Helper()
	for _, width := range []int64{375, 1280} {
		v.do(chromedp.EmulateViewport(width, 800))
		v.await(`[...document.querySelectorAll("iframe[src]")].every(f => !f.offsetParent || Math.abs(f.clientHeight - f.contentDocument.documentElement.offsetHeight) < 4)`)
		assert.LessOrEqual(v.t, evaluate[int64](v.tab, "document.documentElement.scrollWidth"), width, name)
		assert.True(v.t, evaluate[bool](v.tab, `(e => e.scrollWidth <= e.clientWidth)(document.querySelector("#earlier .scroll"))`),
			"%s: the table of runs is cut off at %d pixels", name, width)
		if *screenshots != "" {
			picture, err := chromedp.Run(v.ctx, chromedp.FullScreenshot(100))
			require.NoError(v.t, err)
			require.NoError(v.t, os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("playground-%s-%d.png", name, width)), picture, 0o600))
		}
	}
}
