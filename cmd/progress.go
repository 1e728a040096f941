package cmd

import (
	"context"
	"io"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
)

const (
	// progressDelay keeps the bar away from jobs that end in a blink.
	progressDelay = 500 * time.Millisecond
	progressTick  = 100 * time.Millisecond
)

// progress counts the work of a read. Its bar polls the counts, so readers
// pay one atomic add for each block.
type progress struct {
	done  atomic.Int64
	total atomic.Int64 // 0 where unknown
	// inKeys is set for live servers, which count keys in place of bytes.
	inKeys bool
}

// show draws a bar with rate and time left on a terminal, until stop is called.
func (p *progress) show(ctx context.Context, terminal io.Writer) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		bar := p.newBar(terminal)
		bar.StartWithoutRender() // or the work before the first drawing would seem to take no time
		for wait, drawn := progressDelay, false; ; wait, drawn = progressTick, true {
			select {
			case <-time.After(wait):
				p.draw(bar)
			case <-ctx.Done():
				if drawn {
					_ = bar.Clear()
				}
				return
			}
		}
	}()
	return func() {
		cancel()
		<-stopped
	}
}

func (p *progress) draw(bar *progressbar.ProgressBar) {
	done := p.done.Load()
	// A full bar would finish and stay on the screen.
	if total := p.total.Load(); total > 0 && max(total, done+1) != bar.GetMax64() {
		bar.ChangeMax64(max(total, done+1))
	}
	_ = bar.Set64(done) // a failing terminal must not fail the job
}

func (p *progress) newBar(terminal io.Writer) *progressbar.ProgressBar {
	options := []progressbar.Option{
		progressbar.OptionSetWriter(terminal),
		progressbar.OptionSetDescription("Reading"),
		progressbar.OptionSetWidth(20),
		progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionUseIECUnits(true),
		progressbar.OptionShowBytes(!p.inKeys),
	}
	// A line that wraps cannot be drawn over.
	const roomForCounts = 64
	if width, _ := terminalWidth(terminal); width == 0 || width >= roomForCounts {
		options = append(options, progressbar.OptionShowCount())
	}
	if p.inKeys {
		options = append(options, progressbar.OptionShowIts(), progressbar.OptionSetItsString("keys"))
	}
	const unknown = -1
	total := p.total.Load()
	if total == 0 {
		total = unknown
	}
	options = append(options, progressbar.OptionShowTotalBytes(total != unknown))
	return progressbar.NewOptions64(total, options...)
}

// counting adds the bytes read from a stream to a progress.
type counting struct {
	io.Reader
	progress *progress
}

func (c counting) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.progress.done.Add(int64(n))
	return n, err
}
