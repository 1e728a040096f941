package analyzer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rdbcost/rdbcost/costmodel"
)

// View says how much of a State a Result shows.
type View struct {
	// Top is the most rows in a ranking, or 0 for all that are tracked.
	Top  int
	Sort Order
	Tree bool
}

// summary is a Result in the making.
type summary struct {
	View
	state    *State
	server   *costmodel.Server
	families []*FamilyTally
	whole    Tally // of every family
	weight   float64
}

// Summarize works out every view of a state.
func Summarize(state *State, view View) (*Result, error) {
	server, err := state.Server()
	if err != nil {
		return nil, err
	}
	s := &summary{View: view, state: state, server: server, families: state.Families(), weight: state.Weight()}
	for _, family := range s.families {
		s.whole.Merge(&family.Tally)
	}
	r := s.headline()
	r.Sources, r.Ledger, r.Types, r.Databases = s.sources(), s.ledger(), s.types(), s.databases()
	if r.Families, err = s.familyRows(); err != nil {
		return nil, err
	}
	if view.Tree {
		r.Tree = s.tree()
	}
	r.KeySizes = s.keySizes()
	r.BigKeys, _ = cut(state.Biggest, view.Top)
	r.MostElements, _ = cut(state.MostElements, view.Top)
	r.Fleet, r.Fragmentation = s.fleet(), s.fragmentation(r)
	if r.SavingsReport, err = s.savings(); err != nil {
		return nil, err
	}
	r.FindingsReport = s.findings(r)

	saved := *state
	saved.trimRankings(SavedBigKeys)
	r.State = &saved
	return r, nil
}

// keys is what the keys that pass the filter add up to.
func (s *summary) keys() Sum { return s.whole.Scaled(s.weight) }

func (s *summary) headline() *Result {
	r := &Result{
		Schema: Schema, Partial: s.state.Partial(), Redacted: s.state.Redacted != "", Pricing: s.pricing(), Time: s.state.Time(),
		Total: s.keys(), Unfiltered: s.state.Total(),
		Data: scaled(s.whole.Data(), s.weight), Estimated: s.whole.Estimated.Scaled(s.weight),
		MemoryUsage: scaled(s.whole.MemoryUsage, s.weight), RDBBytes: s.whole.RDBBytes,
	}
	if r.Total.Bytes += s.state.Tables(); s.state.Settings.Filter.IsZero() {
		r.Unfiltered = r.Total
	}
	for i := range s.state.Shards {
		r.Dropped += s.state.Shards[i].Dropped
	}
	if s.state.Sampled() {
		r.Sample = &Sample{Keys: s.state.keysRead(), Population: r.Unfiltered.Keys, Margin: s.state.margin(&s.whole)}
	}
	r.UsedMemory = s.usedMemory(r.Unfiltered.Bytes)
	return r
}

func (s *summary) pricing() Pricing {
	p := Pricing{Spec: s.server.Spec(), Confidence: costmodel.Checked, Notes: []string{}}
	for i := range s.state.Shards {
		shard := &s.state.Shards[i]
		notes := slices.Clone(shard.Origin.Notes)
		server, _ := costmodel.New(shard.Server) // checked when the state was made or loaded
		if confidence, reason := server.Confidence(); confidence != costmodel.Checked {
			notes = append(notes, reason)
			if p.Confidence != costmodel.Approximate {
				p.Confidence = confidence
			}
		}
		if magic := shard.Origin.Magic; magic != "" && shard.Server.Loaded && !server.CanLoad(magic) {
			notes = append(notes, fmt.Sprintf("%s cannot load a %s dump: the data would have to be copied by commands.", shard.Server.Profile, magic))
		}
		for _, note := range notes {
			if !slices.Contains(p.Notes, note) {
				p.Notes = append(p.Notes, note)
			}
		}
	}
	return p
}

// usedMemory is nil unless every shard gives the figure and is priced as it stands.
func (s *summary) usedMemory(total int64) *UsedMemory {
	var used UsedMemory
	q16Total, guessed := total, true
	for i := range s.state.Shards {
		shard := &s.state.Shards[i]
		if shard.Origin.UsedMemory == 0 || shard.Server.Loaded {
			return nil
		}
		used.Bytes += shard.Origin.UsedMemory
		q16Total += shard.SizeClasses.Q16Extra()
		guessed = guessed && !shard.Origin.Live && shard.Server.Allocator == costmodel.Jemalloc
	}
	// An idle server holds about this much besides its keys.
	const emptyServer = 1 << 20
	gap := func(total int64) int64 {
		gap := used.Bytes - total - emptyServer*int64(len(s.state.Shards))
		return max(gap, -gap)
	}
	if guessed && s.state.Settings.Pricing.Allocator == "" && gap(total) > used.Bytes/50 && gap(q16Total) < gap(total)/2 {
		used.Q16Total = q16Total
	}
	return &used
}

func (s *summary) sources() []SourceRow {
	rows := make([]SourceRow, len(s.state.Shards))
	for i, shard := range s.state.Shards {
		rows[i] = SourceRow{
			Label: shard.Origin.Label, Product: shard.Origin.Product, Version: shard.Origin.Version, Live: shard.Origin.Live,
			Profile: shard.Server.Profile, Sum: shard.Total(), UsedMemory: shard.Origin.UsedMemory, Damage: shard.Damage,
		}
	}
	return rows
}

func (s *summary) ledger() []LedgerRow {
	rows, rest := make([]LedgerRow, costmodel.NumParts), s.keys().Bytes
	for part, bytes := range s.whole.Ledger {
		rows[part] = LedgerRow{costmodel.Part(part).String(), scaled(bytes, s.weight)}
		rest -= rows[part].Bytes
	}
	rows[costmodel.Payload].Bytes += rest // what scaling a sample rounded away
	return withTables(s, rows, func(bytes int64) LedgerRow { return LedgerRow{TablesRow, bytes} })
}

func (s *summary) types() []TypeRow {
	rows := s.typeRows(&s.whole)
	settle(rows, s.keys(), (*TypeRow).sum)
	return withTables(s, rows, func(bytes int64) TypeRow { return TypeRow{Type: TablesRow, Sum: Sum{Bytes: bytes}} })
}

func (s *summary) typeRows(t *Tally) []TypeRow {
	rows := make([]TypeRow, len(t.Kinds))
	for i, k := range t.Kinds {
		rows[i] = TypeRow{k.TypeName(), k.Encoding.String(), k.Scaled(s.weight), scaled(k.Elements, s.weight)}
	}
	slices.SortStableFunc(rows, func(a, b TypeRow) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return rows
}

func (s *summary) databases() []DatabaseRow {
	var all []Database
	for i := range s.state.Shards {
		all = append(all, s.state.Shards[i].Databases...)
	}
	rows := []DatabaseRow{}
	for _, db := range mergeDatabases(all) {
		if db.Selected.Keys > 0 {
			rows = append(rows, DatabaseRow{DB: new(db.DB), Sum: db.Selected.Scaled(s.weight), Expiring: db.Expiring.Scaled(s.weight)})
		}
	}
	const usualDatabases = 16
	if most := max(s.Top, usualDatabases); s.Top > 0 && len(rows) > most {
		slices.SortStableFunc(rows, func(a, b DatabaseRow) int { return cmp.Compare(b.Bytes, a.Bytes) })
		others := DatabaseRow{Label: OthersRow(len(rows) - most)}
		for _, row := range rows[most:] {
			others.Add(row.Sum)
			others.Expiring.Add(row.Expiring)
		}
		rows = append(rows[:most], others)
	}
	settle(rows, s.keys(), (*DatabaseRow).sum)
	return withTables(s, rows, func(bytes int64) DatabaseRow { return DatabaseRow{Label: TablesRow, Sum: Sum{Bytes: bytes}} })
}

// keySizes steps up fourfold from 64 bytes.
func (s *summary) keySizes() []SizeRow {
	rows := []SizeRow{{Below: 64}}
	for size, keys := range s.whole.Sizes.All() {
		for below := rows[len(rows)-1].Below; size >= below && below < 1<<60; below *= 4 {
			rows = append(rows, SizeRow{Below: below * 4})
		}
		rows[len(rows)-1].Keys += scaled(keys, s.weight)
	}
	return rows
}

func (s *summary) tree() []Prefix {
	return withTables(s, prefixTree(s.families, s.weight, s.Top), func(bytes int64) Prefix {
		return bracketedPrefix(TablesRow, Sum{Bytes: bytes})
	})
}

// withTables ends a view with a row for the keyspace tables, if they are in the total.
func withTables[Row any](s *summary, rows []Row, row func(bytes int64) Row) []Row {
	if bytes := s.state.Tables(); bytes > 0 {
		return append(rows, row(bytes))
	}
	return rows
}

// cut splits rows after the first top, where 0 means all.
func cut[Row any](rows []Row, top int) (shown, rest []Row) {
	if top == 0 || top > len(rows) {
		top = len(rows)
	}
	return rows[:top:top], rows[top:]
}
