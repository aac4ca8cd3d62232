//go:build e2e

package status

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"yarn_health_exporter/e2e/lab"
)

const (
	refreshPeriod = 10 * time.Second
	isGreen       = `['rgb(26, 127, 55)', 'rgb(63, 185, 80)'].includes(getComputedStyle(document.querySelector('h1 span')).color)`
	isCurrent     = isGreen + ` && document.title.endsWith(': healthy') && !outdated.textContent`
	// refreshNow spares a test the wait for the timer.
	refreshNow = `document.dispatchEvent(new Event('visibilitychange'))`
)

func saysNoAnswer(why string) string {
	return fmt.Sprintf(`outdated.innerText.includes(%q) && /is \d+ s old/.test(outdated.innerText) && document.title.endsWith(': no answer') && !%s`, why, isGreen)
}

// startSoundWorker needs no NodeManager to be green.
func startSoundWorker(t *testing.T, disk lab.Disk, address string) *lab.Exporter {
	t.Helper()
	conf := lab.ConfDir(t, lab.Site{"yarn.nodemanager.local-dirs": disk.Path, "yarn.nodemanager.log-dirs": disk.Path})
	node := lab.StartExporter(t, "--hadoop.conf-dir="+conf, "--no-collector.nodemanager", "--no-collector.shuffle", "--web.listen-address="+address)
	node.Await(t, 1, "yarn_node_healthy")
	return node
}

func TestAnOpenPageFollowsTheExporter(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{}, func(lab.Hadoop) {
		disk, address := lab.Tmpfs(t, 16*lab.MiB), lab.FreeAddress(t)
		node, browser := startSoundWorker(t, disk, address), openBrowser(t)
		lab.Must(t, chromedp.Do(browser.ctx, chromedp.EmulateViewport(phoneWidth, screenHeight), chromedp.Navigate(node.URL)))
		browser.await(t, isCurrent)

		node.Signal(t, syscall.SIGSTOP)
		browser.await(t, saysNoAnswer("has not answered in 10 s"))
		node.Signal(t, syscall.SIGCONT)
		browser.await(t, isCurrent)

		node.Kill(t)
		browser.await(t, saysNoAnswer("cannot be reached"))
		browser.wantOnFirstScreen(t, "#outdated")
		browser.save(t, "unreachable.png", chromedp.CaptureScreenshot())
		node = startSoundWorker(t, disk, address)
		browser.await(t, isCurrent)

		lab.Must(t, chromedp.Do(browser.ctx, chromedp.Navigate(node.URL+"/runbooks")))
		disk.LeaveFree(t, 0)
		browser.do(t, `history.back()`)
		browser.await(t, `location.pathname == '/' && document.querySelector('h1')`)
		if run(t, browser, chromedp.Evaluate[bool](isGreen)) {
			t.Error("Back shows the old status")
		}
		browser.await(t, `document.title.endsWith(': unhealthy')`)
	})
}

// proxy stands before an exporter, as a gateway does. It adds to the page one of each thing that a reader can open, scroll or type in.
type proxy struct {
	*httptest.Server
	loads atomic.Int32
	// status replaces the exporter's reply, unless it is 0.
	status atomic.Int32
}

func startProxy(t *testing.T, exporter string) *proxy {
	t.Helper()
	target, err := url.Parse(exporter)
	lab.Must(t, err)
	p, forward := &proxy{}, httputil.NewSingleHostReverseProxy(target)
	forward.ModifyResponse = func(reply *http.Response) error {
		page, err := io.ReadAll(reply.Body)
		controls := fmt.Sprintf(`<p id="query">%s</p><form><input name="host"></form><details><summary>%d hosts</summary><pre>%s</pre></details><footer>`,
			reply.Request.URL.RawQuery, p.loads.Add(1), strings.Repeat("host\n", 100))
		reply.Body = io.NopCloser(strings.NewReader(strings.Replace(string(page), "<footer>", controls, 1)))
		reply.Header.Del("Content-Length")
		return err
	}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if status := p.status.Load(); status != 0 {
			http.Error(w, "<main>Please log in</main>", int(status))
			return
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(p.Close)
	return p
}

func TestARefreshKeepsTheReadersPlace(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{}, func(lab.Hadoop) {
		node := startSoundWorker(t, lab.Tmpfs(t, 16*lab.MiB), lab.FreeAddress(t))
		gateway, browser := startProxy(t, node.URL), openBrowser(t)
		lab.Must(t, chromedp.Do(browser.ctx, chromedp.EmulateViewport(phoneWidth, 300), chromedp.Navigate(gateway.URL+"/?host=w3")))
		const paused = `outdated.innerText.includes('Paused') && !` + isGreen
		browser.do(t, `window.find = selector => document.querySelector(selector); window.first = find('main')`)

		browser.do(t, `getSelection().selectAllChildren(query);`+refreshNow)
		browser.await(t, paused+` && getSelection().toString() == 'host=w3'`)
		browser.do(t, `getSelection().empty(); find('input').focus(); outdated.textContent = ''`)
		lab.Must(t, chromedp.Do(browser.ctx, chromedp.KeyEvent("w1")))
		browser.await(t, paused+` && document.activeElement.value == 'w1' && first.isConnected`)

		browser.do(t, `find('input').blur(); find('details').open = true; find('details pre').scrollTop = 50; scrollTo(0, 200);`+refreshNow)
		browser.await(t, isCurrent+` && !first.isConnected`)
		browser.await(t, `scrollY == 200 && find('details').open && find('details pre').scrollTop == 50 && find('input').value == 'w1' && query.innerText == 'host=w3'`)

		for status, why := range map[int32]string{http.StatusBadGateway: "HTTP error 502", http.StatusOK: "other than the exporter"} {
			gateway.status.Store(status)
			browser.do(t, refreshNow)
			browser.await(t, saysNoAnswer(why))
		}
		gateway.status.Store(0)
		browser.await(t, isCurrent)

		// A headless browser shows every tab.
		browser.do(t, `Object.defineProperty(document, 'hidden', {value: true, configurable: true});`+refreshNow)
		before := gateway.loads.Load()
		time.Sleep(refreshPeriod + 2*time.Second)
		if loads := gateway.loads.Load() - before; loads > 0 {
			t.Errorf("a tab in the background has loaded the page %d times", loads)
		}
		browser.await(t, `document.title.endsWith(': paused')`)
		browser.do(t, `delete document.hidden;`+refreshNow)
		browser.await(t, isCurrent)
	})
}

func TestTheClustersPageKeepsItsSearchAndNoticesADeadResourceManager(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		conf := lab.ConfDir(t, lab.Site{"yarn.nodemanager.local-dirs": lab.Tmpfs(t, 16*lab.MiB).Path, "yarn.nodemanager.log-dirs": lab.Tmpfs(t, 16*lab.MiB).Path})
		manager := h.ResourceManager(t, lab.JVM{ConfDir: conf})
		h.NodeManager(t, lab.JVM{ConfDir: conf}).AwaitRegistered(t)
		cluster, browser := lab.StartExporter(t, "cluster", "--hadoop.conf-dir="+conf, "--resourcemanager.poll-interval=1s"), openBrowser(t)
		lab.Must(t, chromedp.Do(browser.ctx, chromedp.Navigate(cluster.URL)))
		browser.await(t, isCurrent+` && document.forms[0]`)
		browser.do(t, `document.forms[0].host.value = 'local'; document.forms[0].submit()`)
		browser.await(t, `location.search == '?host=local' && document.forms[0] && `+isCurrent)
		manager.Kill(t)
		browser.await(t, `!document.title.endsWith(': healthy') && !`+isGreen+` && !outdated.textContent && document.body.innerText.includes('Whole cluster')`)
	})
}
