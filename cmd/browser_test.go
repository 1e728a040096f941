package cmd

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/rdbcost/rdbcost/internal/testserver"
)

// markupNames would each change the page, run a script or make a request if taken for HTML.
var markupNames = []string{
	`<img src=missing.png onerror=alert()>`, `</script><script>document.title="x"</script>`, `"><iframe src=missing.html>`,
	`</style></code></td><marquee>`, `&lt;b&gt;&amp;`, `{{.Script}}`, `' autofocus onfocus='alert()`,
}

func TestReportsWorkInABrowser(t *testing.T) {
	skipIfShort(t, "a browser is slow to start")
	dir := t.TempDir()
	before, after := filepath.Join(dir, "before.rdb"), filepath.Join(dir, "<i>after.rdb")
	server := testserver.Start(t, "redis-7.2", "../testdata/demo.rdb")
	must(t, server.SaveAs(before))
	for i, name := range markupNames {
		must(t, server.Set(t.Context(), name, strings.Repeat("x", (i+2)<<20), 0).Err())
	}
	must(t, server.SaveAs(after))
	browser := startBrowser(t)

	for command, args := range map[string][]string{
		"scan": {after}, "diff": {before, after}, "plan": {after, "--growth", "10%/month", "--maxmemory", "64mb", "--shards", "3"},
	} {
		t.Run(command, func(t *testing.T) {
			path := filepath.Join(dir, command+".html")
			var stderr strings.Builder
			if Run(t.Context(), append([]string{command, "-o", path}, args...), nil, io.Discard, &stderr) != 0 {
				t.Fatal(stderr.String())
			}
			page := openPage(browser, t, path)
			page.want(`document.querySelectorAll("img, iframe, marquee, [autofocus], h1 i").length + " " + document.scripts.length`, "0 1")
			page.want(fmt.Sprintf(`document.body.innerText.includes(%q)`, markupNames[len(markupNames)-1]), "true")
			page.sorts()
			page.searches()
			if command == "scan" {
				page.zooms()
			}
			page.do(chromedp.EmulateViewport(360, 740))
			page.want(`document.documentElement.scrollWidth <= innerWidth`, "true")
			page.staysQuiet()
		})
	}
}

func startBrowser(t *testing.T) context.Context {
	program, err := exec.LookPath("chromium")
	if err != nil {
		testserver.Missing(t, "chromium")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	must(t, chromedp.Do(ctx))
	return ctx
}

// tab is an open report, and what it has asked for and logged.
type tab struct {
	t     *testing.T
	ctx   context.Context
	url   string
	close func()

	listeners          sync.WaitGroup
	requests, messages []string
}

func openPage(browser context.Context, t *testing.T, path string) *tab {
	p := &tab{t: t, url: "file://" + filepath.ToSlash(path)}
	p.ctx, p.close = chromedp.NewContext(browser)
	t.Cleanup(p.close)
	p.do(chromedp.EmulateViewport(1280, 900))
	requests, messages := chromedp.Events(p.ctx, network.RequestWillBeSent), chromedp.Console(p.ctx)
	p.listeners.Go(func() {
		for request, err := range requests {
			if err == nil {
				p.requests = append(p.requests, request.Request.URL)
			}
		}
	})
	p.listeners.Go(func() {
		for message, err := range messages {
			if err == nil {
				p.messages = append(p.messages, fmt.Sprint(message))
			}
		}
	})
	p.do(chromedp.Navigate(p.url))
	return p
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	must(p.t, chromedp.Do(p.ctx, steps...))
}

func (p *tab) want(expression, want string) {
	p.t.Helper()
	got, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if must(p.t, err); got != want {
		p.t.Errorf("%s is %s, want %s", expression, got, want)
	}
}

// searched is the first table that has a search box.
const searched = ".search + .table"

func (p *tab) sorts() {
	order := `(() => {
		const table = document.querySelector("` + searched + `"), header = table.querySelector("th[aria-sort]");
		const values = [...table.querySelectorAll("tbody tr")].flatMap((row) => row.cells[header.cellIndex].dataset.value ?? []).map(Number);
		return [...new Set(values.slice(1).map((value, i) => Math.sign(value - values[i])))].filter(Boolean);
	})()`
	for _, want := range []string{"-1", "1"} {
		p.do(chromedp.Click(chromedp.CSS(searched + " th.figure button")))
		p.want(order, want)
	}
}

func (p *tab) searches() {
	shown := `[...document.querySelector("` + searched + `").querySelectorAll("tbody tr")].filter((row) => row.offsetParent).map((row) => row.cells[0].innerText)`
	p.want(shown+".length > 5", "true")
	p.do(chromedp.SendKeys(chromedp.CSS(".search input"), "AUTOFOCUS"))
	p.want(shown, markupNames[len(markupNames)-1])
}

func (p *tab) zooms() {
	const first, shown = ".flame .frames button", `[...document.querySelector(".frames").children].filter((frame) => frame.offsetParent).length`
	const fills = `document.querySelector("` + first + `").offsetWidth > 0.95 * document.querySelector(".flame").offsetWidth`
	p.want(fills, "false")
	p.do(chromedp.Click(chromedp.CSS(first)))
	p.want(fills+" && "+shown, "1")
	p.do(chromedp.KeyEvent(kb.Escape))
	p.want(shown+" > 5", "true")
	p.do(chromedp.KeyEvent(kb.ArrowDown), chromedp.KeyEvent(kb.ArrowRight), chromedp.KeyEvent(kb.Enter))
	p.want(`document.querySelector(".frames").children[1].classList.contains("zoomed") && `+shown, "1")
}

func (p *tab) staysQuiet() {
	p.close()
	p.listeners.Wait()
	if !slices.Equal(p.requests, []string{p.url}) || len(p.messages) > 0 {
		p.t.Errorf("the page asked for %q and logged %q", p.requests, p.messages)
	}
}
