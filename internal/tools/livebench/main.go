// Livebench times a live scan against redis-cli, and measures what it does to a
// server's other clients. It starts its own servers, and needs a quiet machine.
//
//	go build -o rdbcost ./cmd/rdbcost
//	go run ./internal/tools/livebench -rdbcost ./rdbcost -mixed mixed.rdb -big big.rdb
//
// It fails if a scan at --rate 0 is not twice as fast as redis-cli --keystats,
// or if any command of a scan reaches a slow log of 10 ms.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rdbcost/rdbcost/internal/testserver"
)

var (
	rdbcost = flag.String("rdbcost", "rdbcost", "the `program` to measure")
	mixed   = flag.String("mixed", "", "a `dump` of the mixed shape, for speed and latency")
	big     = flag.String("big", "", "a `dump` of the big shape, for the slow log")
	release = flag.String("release", "redis-8.8", "the `server` to scan")
	runs    = flag.Int("runs", 3, "time each program this many `times`, and take the median")
)

func main() {
	log.SetFlags(0)
	if flag.Parse(); *mixed == "" && *big == "" || *runs < 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := errors.Join(onServer(*mixed, speed, latency), onServer(*big, slowLog)); err != nil {
		log.Fatal(err)
	}
}

func onServer(dump string, measurements ...func(*testserver.Server) error) error {
	if dump == "" {
		return nil
	}
	binary, err := testserver.Program(*release, "server")
	if err != nil {
		return err
	}
	server, err := testserver.Launch(binary, dump, "--slowlog-log-slower-than", "10000")
	if err != nil {
		return err
	}
	defer server.Stop()
	for _, measure := range measurements {
		err = errors.Join(err, measure(server))
	}
	return err
}

func run(program string, args ...string) error {
	command := exec.Command(program, args...)
	command.Stderr = os.Stderr
	return command.Run()
}

func scan(server *testserver.Server, args ...string) func() error {
	return func() error { return run(*rdbcost, append([]string{"scan", server.URL()}, args...)...) }
}

func speed(server *testserver.Server) error {
	cli, err := testserver.Program("redis-8.8", "cli")
	if err != nil {
		return err
	}
	var medians []float64
	for _, contender := range []struct {
		name string
		run  func() error
	}{
		{"rdbcost scan --rate 0", scan(server, "--rate", "0")},
		{"redis-cli --keystats", func() error { return run(cli, "-s", server.Socket, "--keystats") }},
		{"redis-cli --keystats --count 1000", func() error { return run(cli, "-s", server.Socket, "--keystats", "--count", "1000") }},
	} {
		seconds := make([]float64, *runs)
		for i := range seconds {
			start := time.Now()
			if err := contender.run(); err != nil {
				return fmt.Errorf("%s: %w", contender.name, err)
			}
			seconds[i] = time.Since(start).Seconds()
		}
		medians = append(medians, quantile(seconds, 0.5))
		median := medians[len(medians)-1]
		fmt.Printf("%-34s %6.2f s  %5.2f times ours\n", contender.name, median, median/medians[0])
	}
	if medians[1] < 2*medians[0] {
		return errors.New("the scan is not twice as fast as redis-cli --keystats")
	}
	return nil
}

func quantile(values []float64, q float64) float64 {
	slices.Sort(values)
	return values[int(q*float64(len(values)-1))]
}

func latency(server *testserver.Server) error {
	fmt.Printf("\n%-22s %8s %11s %9s %9s %9s\n", "A PING each ms, beside", "took", "server CPU", "median", "p99", "longest")
	return errors.Join(
		pingDuring(server, "nothing", func() error { time.Sleep(5 * time.Second); return nil }),
		pingDuring(server, "a default scan", scan(server)),
		pingDuring(server, "a scan at --rate 0", scan(server, "--rate", "0")),
	)
}

func pingDuring(server *testserver.Server, name string, work func() error) error {
	start, cpuBefore := time.Now(), cpuSeconds(server)
	done := make(chan error, 1)
	go func() { done <- work() }()
	var millis []float64
	for len(millis) == 0 || len(done) == 0 {
		sent := time.Now()
		if err := server.Ping(context.Background()).Err(); err != nil {
			return err
		}
		millis = append(millis, time.Since(sent).Seconds()*1000)
		time.Sleep(time.Millisecond)
	}
	took := time.Since(start).Seconds()
	fmt.Printf("%-22s %6.1f s %10.0f%% %6.2f ms %6.2f ms %6.2f ms\n", name, took, 100*(cpuSeconds(server)-cpuBefore)/took,
		quantile(millis, 0.5), quantile(millis, 0.99), quantile(millis, 1))
	return <-done
}

func cpuSeconds(server *testserver.Server) (seconds float64) {
	info := server.InfoMap(context.Background(), "cpu")
	for _, field := range []string{"used_cpu_sys", "used_cpu_user"} {
		part, _ := strconv.ParseFloat(info.Item("CPU", field), 64)
		seconds += part
	}
	return seconds
}

// slowLog adds a list of wide items to the big keys, and scans them in each way.
func slowLog(server *testserver.Server) error {
	ctx := context.Background()
	for range 2000 {
		if err := server.RPush(ctx, "wide", strings.Repeat("x", 84_000)).Err(); err != nil {
			return err
		}
	}
	err := errors.Join(
		server.Do(ctx, "acl", "setuser", "managed", "on", ">managed", "~*", "+@all", "-memory", "-config").Err(),
		server.Do(ctx, "slowlog", "reset").Err(),
	)
	fmt.Printf("\nBig keys\n")
	err = errors.Join(err,
		pingDuring(server, "a default scan", scan(server)),
		pingDuring(server, "a scan at --rate 0", scan(server, "--rate", "0", "--touch")),
		pingDuring(server, "the same, no MEMORY", func() error {
			return run(*rdbcost, "scan", "unix://managed:managed@"+server.Socket, "--rate", "0", "--touch")
		}),
	)
	entries, logErr := server.SlowLogGet(ctx, 128).Result()
	fmt.Printf("Commands of 10 ms or more: %d\n", len(entries))
	for _, entry := range entries {
		err = errors.Join(err, fmt.Errorf("%s took %s", strings.Join(entry.Args, " "), entry.Duration))
	}
	return errors.Join(err, logErr)
}
