package explain

import (
	"slices"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// account explains a record. It returns nil for a key that the server would not load.
func (o Options) account(server *costmodel.Server, r *keyspace.Record, now int64) (*Result, error) {
	elements := &largest{limit: o.Top, previews: o.Values, typ: r.Type}
	record := *r
	if r.Value != nil {
		record.Value = watched{r.Value, elements}
	}
	meter := server.NewMeter()
	explained, err := meter.Explain(&record)
	if err != nil || explained.Cost.Dropped {
		return nil, err
	}
	cost := &explained.Cost
	result := &Result{
		Schema: analyzer.Schema, DB: r.DB, Key: slices.Clone(r.Name), Type: r.TypeName(), Slot: new(keyspace.Slot(r.Name)),
		Encoding: cost.Encoding, EncodingReason: explained.EncodingReason,
		Elements: cost.Elements, FieldTTLs: cost.FieldTTLs, Pending: cost.Pending,
		Bytes: cost.Bytes, Data: cost.Parts[costmodel.Name] + cost.Parts[costmodel.Payload], Estimated: cost.Estimated, RDBBytes: r.RDBBytes,
		MemoryUsage: cost.MemoryUsage, UsageVaries: cost.Varies, UsageReasons: explained.UsageReasons,
		Allocations: explained.Allocations, Parts: cost.Parts, Largest: elements.ranked(),
	}
	result.setTimes(r, now)
	result.setAlternatives(meter)
	if o.Values && r.Type == keyspace.String && r.Value != nil {
		head, err := r.Value.Head(keyspace.PreviewBytes)
		if err != nil {
			return nil, err
		}
		result.Value = previewOf(head, r.String.Len)
	}
	return result, nil
}

func (r *Result) setTimes(record *keyspace.Record, now int64) {
	if record.HasExpiry {
		r.ExpiresAt = new(record.ExpiresAt)
		if now != 0 {
			r.TTL = new(record.ExpiresAt/1000 - now)
		}
	}
	if record.HasIdle {
		r.Idle = new(record.Idle)
	}
	if record.HasFreq {
		r.Frequency = new(int64(record.Freq))
	}
}

func (r *Result) setAlternatives(meter *costmodel.Meter) {
	r.Alternatives = []Alternative{}
	add := func(change Change, a costmodel.Alternative, settings ...costmodel.Limit) {
		r.Alternatives = append(r.Alternatives, Alternative{change, append([]costmodel.Limit{}, settings...), a.Encoding, a.Bytes, a.Bytes - r.Bytes})
	}
	headroom, upgraded := meter.NextUpgrade()
	if r.Headroom = append([]costmodel.Headroom{}, headroom...); len(headroom) > 0 {
		add(Upgrade, upgraded)
	}
	if reloaded, ok := meter.AsReloaded(); ok && reloaded.Bytes != r.Bytes {
		add(Reload, reloaded)
	}
	limits := meter.Server().Limits()
	if compact, ok := meter.AsCompact(); ok && compact.Bytes < r.Bytes {
		if raised := toRaise(limits, compact); len(raised) > 0 {
			add(Settings, compact, raised...)
		}
	}
	if compressed, ok := meter.AsCompressedList(); ok {
		add(Settings, compressed, costmodel.Limit{Name: limits.ListCompressDepth.Name, Value: 1})
	}
}

// toRaise returns those of the limits that an encoding needs that are above the server's.
func toRaise(now costmodel.Limits, compact costmodel.Alternative) []costmodel.Limit {
	current := []costmodel.Limit{now.HashEntries, now.HashValue, now.ZSetEntries, now.ZSetValue, now.IntsetEntries, now.SetEntries, now.SetValue}
	return slices.DeleteFunc([]costmodel.Limit{compact.Entries, compact.Value}, func(needed costmodel.Limit) bool {
		return needed.Name == "" || slices.ContainsFunc(current, func(l costmodel.Limit) bool { return l.Name == needed.Name && l.Value >= needed.Value })
	})
}
