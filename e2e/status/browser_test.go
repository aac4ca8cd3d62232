//go:build e2e

package status

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"yarn_health_exporter/e2e/lab"
)

const (
	desktopWidth = 1024
	phoneWidth   = 375
	screenHeight = 800
)

// browser is a tab of a real Chromium.
type browser struct{ ctx context.Context }

func openBrowser(t *testing.T) browser {
	t.Helper()
	lab.Require(t, "chromium")
	home := lab.Dir(t)
	// The defaults turn background networking off.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath("chromium"), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Env("HOME="+home, "XDG_CACHE_HOME="+home, "XDG_CONFIG_HOME="+home), chromedp.StartTimeout(lab.Patience))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)
	return browser{ctx}
}

// page is what Chromium made of a page.
type page struct {
	Title, Text string
	Active      []string // elements that run or fetch something, but for the page's own script
	Requests    []string // also those that were blocked or failed
	Overflow    int      // pixels to scroll sideways
	Bars        []bar
}

// bar is a directory's row, with its bar as drawn.
type bar struct {
	Row         string
	Used, Limit float64 // as parts of the bar's width
}

const describePage = `({
	Title: document.title,
	Text: document.body.innerText,
	Active: [...document.querySelectorAll('script:not(head > :last-child), img, iframe, svg, object, embed, form[action], form[method], link[href]:not([href^="data:"])')].map(e => e.outerHTML),
	Requests: performance.getEntriesByType('resource').map(e => e.name).filter(url => url != location.href),
	Overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
	Bars: [...document.querySelectorAll('.bar')].map(e => ({
		Row: e.closest('tr').innerText,
		Used: e.querySelector('div').offsetWidth / e.offsetWidth,
		Limit: e.querySelector('i').offsetLeft / e.offsetWidth,
	})),
})`

// visit requires, on a phone and then on a desktop, that a page shows every text, fits the width, and runs and fetches nothing but its own refresh.
func (b browser) visit(t *testing.T, name, url string, texts ...string) (seen page) {
	t.Helper()
	for _, width := range []int64{phoneWidth, desktopWidth} {
		lab.Must(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(width, screenHeight), chromedp.Navigate(url)))
		seen = run(t, b, chromedp.Evaluate[page](describePage))
		if len(seen.Active)+len(seen.Requests) > 0 || seen.Overflow > 0 || seen.Title == hijacked {
			t.Errorf("%s at %d px: title %q, active elements %q, requests %q, %d px too wide", name, width, seen.Title, seen.Active, seen.Requests, seen.Overflow)
		}
		if missing := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return strings.Contains(seen.Text, text) }); len(missing) > 0 {
			t.Errorf("%s at %d px does not show %q:\n%s", name, width, missing, seen.Text)
		}
		b.save(t, fmt.Sprintf("%s-%d.png", name, width), chromedp.FullScreenshot(100))
	}
	return seen
}

// wantOnFirstScreen requires that the open page has such elements, and that none needs scrolling.
func (b browser) wantOnFirstScreen(t *testing.T, selector string) {
	t.Helper()
	bottom := run(t, b, chromedp.Evaluate[float64](fmt.Sprintf(`Math.max(0, ...[...document.querySelectorAll(%q)].map(e => e.getBoundingClientRect().bottom))`, selector)))
	if bottom == 0 || bottom > screenHeight {
		t.Errorf("%s ends at %v px, which is not on the first screen", selector, bottom)
	}
}

// await waits until a JavaScript expression is true of the open page.
func (b browser) await(t *testing.T, expression string) {
	t.Helper()
	lab.Eventually(t, expression, func() error {
		if holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")")); err != nil || holds {
			return err
		}
		seen, err := chromedp.Run(b.ctx, chromedp.Evaluate[page](describePage)) // fails while the tab navigates
		return errors.Join(fmt.Errorf("%s\n%s", seen.Title, seen.Text), err)
	})
}

// do runs JavaScript statements on the open page.
func (b browser) do(t *testing.T, statements string) {
	t.Helper()
	run(t, b, chromedp.Evaluate[bool]("{"+statements+"}; true"))
}

// saveTop saves a picture of the open page down to the given heading.
func (b browser) saveTop(t *testing.T, heading, file string) {
	t.Helper()
	height := run(t, b, chromedp.Evaluate[int64](fmt.Sprintf(`[...document.querySelectorAll('h2')].find(e => e.innerText == %q).offsetTop`, heading)))
	lab.Must(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(desktopWidth, height)))
	b.save(t, file, chromedp.CaptureScreenshot())
}

// save takes a picture only if SCREENSHOTS names a folder, relative to the repository.
func (b browser) save(t *testing.T, file string, picture chromedp.Action[[]byte]) {
	t.Helper()
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		lab.Must(t, os.WriteFile(filepath.Join(lab.Repository, dir, file), run(t, b, picture), 0o644))
	}
}

func run[T any](t *testing.T, b browser, action chromedp.Action[T]) T {
	t.Helper()
	result, err := chromedp.Run(b.ctx, action)
	lab.Must(t, err)
	return result
}
