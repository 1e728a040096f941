package analyzer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rdbcost/rdbcost/analyzer/findings"
	"github.com/rdbcost/rdbcost/costmodel"
)

// Step is one stretch of the walk from the data to RSS.
type Step struct {
	Name StepName `json:"step"`
	// Bytes is what the step adds, which may be negative, and Total the sum so far.
	Bytes int64 `json:"bytes"`
	Total int64 `json:"total"`
	// Reaches is the INFO field that Total equals, if any.
	Reaches string `json:"reaches,omitempty"`
}

// StepName is a stable name for a step.
type StepName string

// The steps, in order. Under a filter, StepKeys stands for the four before it.
const (
	StepData        StepName = "data"
	StepStructures  StepName = "structures"
	StepRounding    StepName = "rounding"
	StepSlack       StepName = "slack"
	StepKeys        StepName = "keys"
	StepStartup     StepName = "startup"
	StepClients     StepName = "clients"
	StepReplication StepName = "replication"
	StepAOF         StepName = "aof"
	StepScripts     StepName = "scripts"
	StepOther       StepName = "other"
	StepCaches      StepName = "allocator-caches"
	StepHoles       StepName = "holes"
	StepRetained    StepName = "retained"
	StepProcess     StepName = "process"
)

// info is the INFO fields of a server.
type info map[string]string

// bytes sums fields. One that is missing or beyond belief counts as 0.
func (i info) bytes(fields ...string) (sum int64) {
	const mostBits = 51
	for _, field := range fields {
		if bytes, err := strconv.ParseUint(i[field], 10, mostBits); err == nil {
			sum += int64(bytes)
		}
	}
	return sum
}

// processOf returns nil where a shard's RSS is unknown.
func processOf(shard *Shard) *findings.Process {
	i := info(shard.Origin.Info)
	p := &findings.Process{Used: i.bytes("used_memory"), RSS: i.bytes("used_memory_rss"), Peak: i.bytes("used_memory_peak")}
	if p.Used == 0 || p.RSS == 0 {
		return nil
	}
	// With any other allocator the server fills these fields from RSS.
	allocated, active, resident := i.bytes("allocator_allocated"), i.bytes("allocator_active"), i.bytes("allocator_resident")
	if strings.HasPrefix(i["mem_allocator"], "jemalloc") && min(allocated, active, resident) > 0 {
		p.Allocated, p.Active, p.Resident = allocated, active, resident
		// Defragmentation needs the patched jemalloc that the servers bundle.
		if shard.Server.Allocator != costmodel.JemallocQ16 {
			p.Movable = i.bytes("allocator_frag_bytes")
		}
	}
	return p
}

// walker builds a walk over the sum of all shards.
type walker struct {
	shards []Shard
	steps  []Step
	total  int64
}

func (s *summary) walk() []Step {
	w := walker{shards: s.state.Shards, steps: []Step{}}
	// Data priced for another server does not add up to what this one holds.
	if w.any(func(shard *Shard) bool {
		return info(shard.Origin.Info).bytes("used_memory") == 0 || shard.Server.Loaded
	}) {
		return w.steps
	}
	if total := s.state.Total().Bytes; s.state.Settings.Filter.IsZero() {
		part := func(p costmodel.Part) int64 { return scaled(s.whole.Ledger[p], s.weight) }
		data, rounding, slack := scaled(s.whole.Data(), s.weight), part(costmodel.Rounding), part(costmodel.Slack)
		w.add(StepData, data)
		w.add(StepStructures, total-data-rounding-slack)
		w.add(StepRounding, rounding)
		w.add(StepSlack, slack)
	} else {
		w.add(StepKeys, total)
	}
	w.add(StepStartup, w.sum("used_memory_startup"))
	w.add(StepClients, w.sum("mem_clients_normal"))
	w.add(StepReplication, w.sum("mem_replication_backlog", "mem_clients_slaves", "mem_replica_full_sync_buffer", "mem_replicas_repl_buffer", "mem_cluster_links"))
	w.add(StepAOF, w.sum("mem_aof_buffer"))
	w.add(StepScripts, w.sum("used_memory_scripts"))
	w.reach(StepOther, "used_memory")
	if w.any(func(shard *Shard) bool { return processOf(shard) == nil }) {
		return w.steps
	}
	if !w.any(func(shard *Shard) bool { return processOf(shard).Active == 0 }) {
		w.reach(StepCaches, "allocator_allocated")
		w.reach(StepHoles, "allocator_active")
		w.reach(StepRetained, "allocator_resident")
	}
	w.reach(StepProcess, "used_memory_rss")
	return w.steps
}

func (w *walker) any(test func(*Shard) bool) bool {
	return slices.ContainsFunc(w.shards, func(shard Shard) bool { return test(&shard) })
}

func (w *walker) sum(fields ...string) (bytes int64) {
	for i := range w.shards {
		bytes += info(w.shards[i].Origin.Info).bytes(fields...)
	}
	return bytes
}

func (w *walker) add(name StepName, bytes int64) {
	if w.total += bytes; bytes != 0 {
		w.steps = append(w.steps, Step{Name: name, Bytes: bytes, Total: w.total})
	}
}

// reach adds whatever it takes to arrive at a field.
func (w *walker) reach(name StepName, field string) {
	total := w.sum(field)
	w.steps, w.total = append(w.steps, Step{name, total - w.total, total, field}), total
}
