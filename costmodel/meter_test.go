package costmodel_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/internal/accuracy"
	"github.com/rdbcost/rdbcost/internal/testserver"
	"github.com/rdbcost/rdbcost/keyspace"
)

func TestPriceDoesNotAllocate(t *testing.T) {
	expiring := alike(600, 8, 8)
	for i := range expiring {
		expiring[i].ExpiresAt = 1<<47 + int64(i*i%601)*100
	}
	records := []*keyspace.Record{
		text(keyspace.Text{Len: 20}), record(keyspace.Hash, alike(9, 8, 2000)), record(keyspace.Hash, expiring), record(keyspace.Set, alike(200, 8, 0)),
		record(keyspace.ZSet, alike(9, 8, 0)), record(keyspace.ZSet, alike(200, 8, 0)), record(keyspace.List, alike(200, 99, 0)), record(keyspace.Stream, alike(200, 20, 0)),
	}
	for _, release := range costmodel.Profiles() {
		meter := target(release).NewMeter()
		for _, r := range records {
			if allocs := testing.AllocsPerRun(20, func() { must(meter.Price(r)) }); allocs > 0 {
				t.Errorf("%s: a %s takes %v allocations", release, r.Type, allocs)
			}
		}
	}
}

// The profiles that no server checks share their code with those that one does.
func TestEveryProfileGivesSanePrices(t *testing.T) {
	var meters []*costmodel.Meter
	for _, release := range costmodel.Profiles() {
		meters = append(meters, target(release).NewMeter())
	}
	all := asStored("8.8").NewMeter(meters...)
	for _, dump := range []string{"boundaries-redis-8.8", "field-ttls-valkey-9.1"} {
		eachKey(t, recordedPath(dump), func(r *keyspace.Record) {
			stored := must(all.Price(r))
			for _, meter := range meters {
				c := meter.Cost()
				if c.Bytes < int64(len(r.Name)) || c.Bytes > 40*stored.Bytes || c.MemoryUsage <= 0 || c.Elements != stored.Elements {
					t.Fatalf("%s on %s: %+v", r.Name, meter.Server().Spec(), c)
				}
			}
		})
	}
}

func TestSizeClassesAccountForRounding(t *testing.T) {
	q16 := must(asStored("7.0").With(costmodel.Options{Allocator: costmodel.JemallocQ16})).NewMeter()
	meter := asStored("7.0").NewMeter(q16)
	var rounding, extra int64
	eachKey(t, recordedPath("boundaries-redis-7.0"), func(r *keyspace.Record) {
		cost := must(meter.Price(r))
		rounding += cost.Parts[costmodel.Rounding]
		extra += q16.Cost().Bytes - cost.Bytes
	})
	for _, class := range meter.SizeClasses() {
		rounding -= class.Lost
	}
	// Expected counts of skiplist nodes are rounded to whole allocations.
	if got := meter.SizeClasses().Q16Extra(); rounding != 0 || got < extra*99/100 || got > extra*101/100 {
		t.Errorf("%d bytes of rounding are in no class; jemalloc-q16 adds %d, want %d", rounding, got, extra)
	}
}

// A meter with a companion prices every key afresh.
func TestRepeatedStringsCostWhatTheFirstDid(t *testing.T) {
	for _, release := range costmodel.Profiles() {
		recalling, fresh := target(release).NewMeter(), target(release).NewMeter(target(release).NewMeter())
		for range 3 {
			eachKey(t, recordedPath("boundaries-redis-7.2"), func(r *keyspace.Record) {
				if r.Type != keyspace.String {
					return
				}
				if got, want := must(recalling.Price(r)), must(fresh.Price(r)); *got != *want {
					t.Fatalf("%s on %s: %+v, want %+v", r.Name, release, got, want)
				}
			})
		}
		if got, want := recalling.SizeClasses(), fresh.SizeClasses(); !slices.Equal(got, want) {
			t.Errorf("%s: size classes are %v, want %v", release, got, want)
		}
	}
}

func TestLoadingDropsWhatHasExpired(t *testing.T) {
	expired := text(keyspace.Text{Len: 20})
	expired.HasExpiry, expired.ExpiresAt = true, 1
	if loaded, stored := price(target("redis-7.2"), expired), price(asStored("7.2"), expired); !loaded.Dropped || loaded.Bytes != 0 || stored.Dropped {
		t.Errorf("as loaded %+v, as stored %+v", loaded, stored)
	}
	fields := alike(3, 8, 8)
	fields[0].ExpiresAt = 1
	if c := price(target("redis-7.4"), record(keyspace.Hash, fields)); c.Elements != 2 {
		t.Errorf("%d of 3 fields are left, want 2", c.Elements)
	}
	if c := price(target("redis-7.4"), record(keyspace.Hash, fields[:1])); !c.Dropped {
		t.Error("a hash with no field left is kept")
	}
}

func TestLiveReportsCorrectAPrice(t *testing.T) {
	appended := text(keyspace.Text{Len: 1100})
	plain := price(asStored("7.2"), appended)
	appended.Reported = plain.MemoryUsage + 1280
	if c := price(asStored("7.2"), appended); c.Bytes != plain.Bytes+1280 || c.Parts[costmodel.Slack] != 1280 {
		t.Errorf("a string with slack costs %+v", c)
	}
	compressed := record(keyspace.List, alike(100, 84_000, 0))
	compressed.Reported = 300_000
	for _, version := range []string{"7.2", "8.8"} {
		// Rounding, which 8.8 does not report, adds at most a quarter.
		if c := price(asStored(version), compressed); c.Bytes < 300_000 || c.Bytes > 375_000 || !c.Estimated {
			t.Errorf("a compressed list costs %+v on %s", c, version)
		}
	}
}

func TestSlotIndexDoesNotDependOnMeters(t *testing.T) {
	const keys = 150_000 // more than it keeps
	server := target("redis-6.2", "cluster-enabled", "yes")
	whole, few, rest := server.NewMeter(), server.NewMeter(), server.NewMeter()
	for i := range keys {
		r := &keyspace.Record{Name: fmt.Appendf(nil, "a-long-shared-prefix:of:a:name:%d", i)}
		must(whole.Price(r))
		if i%10 == 0 {
			must(few.Price(r))
		} else {
			must(rest.Price(r))
		}
	}
	tables := func(index *costmodel.SlotIndex) int64 {
		return server.Tables(costmodel.Population{Keys: keys, SlotIndex: index})
	}
	if one, merged := tables(whole.SlotIndex()), tables(few.SlotIndex().Merge(rest.SlotIndex())); one != merged || one == tables(nil) {
		t.Errorf("one meter gives %d, two give %d, and no names %d", one, merged, tables(nil))
	}
}

func TestIntegersAreNotSharedUnderLFU(t *testing.T) {
	settings := []string{"--maxmemory", "1gb", "--maxmemory-policy", "allkeys-lfu"}
	writer := testserver.Start(t, "redis-7.2", "", settings...)
	must(writer.Set(t.Context(), "counter", 5, 0).Result())
	dump := filepath.Join(t.TempDir(), "dump.rdb")
	if err := writer.SaveAs(dump); err != nil {
		t.Fatal(err)
	}
	shared := must(writer.ObjectRefCount(t.Context(), "counter").Result()) > 1
	if cost := must(accuracy.Predict(dump, costmodel.Options{})).Costs[0]; cost.SharedValue != shared || cost.Bytes != cost.MemoryUsage {
		t.Errorf("the server shares the integer: %v; the model says %+v", shared, cost)
	}
}

func BenchmarkPrice(b *testing.B) {
	for _, r := range []*keyspace.Record{text(keyspace.Text{Len: 20}), record(keyspace.Hash, alike(1000, 8, 20)), record(keyspace.ZSet, alike(1000, 8, 0))} {
		b.Run(r.Type.String(), func(b *testing.B) {
			meter := asStored("7.2").NewMeter()
			b.ReportAllocs()
			for b.Loop() {
				must(meter.Price(r))
			}
		})
	}
}
