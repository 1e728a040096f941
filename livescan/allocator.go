package livescan

import (
	"context"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
)

// findAllocator names a server's allocator, or returns "" if it cannot tell.
//
// INFO does not say whether jemalloc's size classes step by 8 bytes (bundled)
// or by 16 (Debian), and the commands that do are often denied. But a command's
// own arguments count in the used_memory that it reports, so a pipeline of INFOs
// whose arguments differ by a few bytes shows the step. Other threads disturb
// the figures, so only a result that repeats is believed.
func findAllocator(ctx context.Context, l *link, name string) (string, error) {
	if name == "libc" {
		return name, nil
	}
	if !strings.HasPrefix(name, "jemalloc") {
		return "", nil
	}
	const attempts = 10
	var previous []int64
	for range attempts {
		steps, err := memorySteps(ctx, l)
		switch {
		case err != nil:
			return "", err
		case !slices.Equal(steps, previous):
			previous = steps
		case slices.ContainsFunc(steps, func(step int64) bool { return step%16 != 0 }):
			return "jemalloc", nil
		case slices.ContainsFunc(steps, func(step int64) bool { return step != 0 }):
			return "jemalloc-q16", nil
		}
	}
	return "", nil
}

// memorySteps returns how used_memory changes between INFOs of growing length.
func memorySteps(ctx context.Context, l *link) ([]int64, error) {
	var probes []redis.Cmder
	for _, length := range []int{12, 12, 13, 15, 21} {
		probes = append(probes, redis.NewStringCmd(ctx, "info", "memory", strings.Repeat("x", length)))
	}
	err := l.send(ctx, probes...)
	if err == nil && probes[0].Err() != nil { // one argument at most, before 7.0
		probes = nil
		for _, section := range []string{"default", "default", "all"} {
			probes = append(probes, redis.NewStringCmd(ctx, "info", section))
		}
		err = l.send(ctx, probes...)
	}
	used := func(i int) int64 { return number(infoReply(probes[i].(*redis.StringCmd).Val())["used_memory"]) }
	var steps []int64
	for i := 2; i < len(probes); i++ { // the first command also pays for buffers
		steps = append(steps, used(i)-used(i-1))
	}
	return steps, err
}
