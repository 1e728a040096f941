package accuracy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
	"github.com/rdbcost/rdbcost/rdbparse"
)

// The limits that the model is held to.
const (
	// TotalLimit is for total.bytes against the growth of used_memory.
	TotalLimit = 0.002
	// LooseLimit is the same with field TTLs, in cluster mode or as stored.
	LooseLimit = 0.01
	// ServerNoise is allowed on top of either, for the server's own buffers.
	ServerNoise = 32 << 10
	// VaryingLimit is for MEMORY USAGE summed by type, where it changes between loads.
	VaryingLimit = 0.005
)

// Prediction is what the model says about one dump.
type Prediction struct {
	Names []string
	Types []keyspace.Type
	Costs []costmodel.Cost
	// Total is total.bytes, as scan reports it.
	Total int64
}

// Predict prices a dump.
func Predict(dump string, options costmodel.Options) (*Prediction, error) {
	file, err := os.Open(dump)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	open := func() (*rdbparse.Reader, error) {
		return rdbparse.NewReader(io.NewSectionReader(file, 0, math.MaxInt64))
	}

	state, err := analyzer.Scan(context.Background(), []analyzer.Opener{func() (keyspace.Source, error) { return open() }},
		analyzer.ScanOptions{Settings: analyzer.Settings{Pricing: options}})
	if err != nil {
		return nil, err
	}
	reader, err := open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	p := &Prediction{Total: state.Shards[0].Total().Bytes}
	return p, p.priceKeys(reader, options)
}

func (p *Prediction) priceKeys(reader *rdbparse.Reader, options costmodel.Options) error {
	server, err := costmodel.Resolve(reader.Origin(), options)
	if err != nil {
		return err
	}
	meter := server.NewMeter()
	return reader.Read(context.Background(), []keyspace.Visitor{keyspace.VisitorFunc(func(r *keyspace.Record) error {
		cost, err := meter.Price(r)
		if err == nil {
			p.Names, p.Types, p.Costs = append(p.Names, string(r.Name)), append(p.Types, r.Type), append(p.Costs, *cost)
		}
		return err
	})})
}

// Comparison is how a prediction fares against a server's answers.
type Comparison struct {
	Keys int
	// Varying counts the keys whose MEMORY USAGE is random: the server's answer
	// changed, or the model says that it can.
	Varying int
	// Wrong describes each other key whose MEMORY USAGE differs, and any whose encoding does.
	Wrong []string
	// VaryingSums are the model's and the server's MEMORY USAGE of the varying keys, by type.
	VaryingSums [keyspace.NumTypes]VaryingSum

	// MeanGrowth is what Total and UsageSum, the server's MEMORY USAGE of all keys, should be.
	MeanGrowth, Total, UsageSum float64
	limit                       float64
}

// VaryingSum is MEMORY USAGE summed over the varying keys of one type.
type VaryingSum struct {
	Model float64
	// Loads has the server's sum at each load.
	Loads []int64
	// WholeType is the server's mean sum over all keys of the type.
	WholeType float64
}

func (v *VaryingSum) add(model int64, usage []int64, loads int) {
	if v.Loads == nil {
		v.Loads = make([]int64, loads)
	}
	v.Model += float64(model)
	for load := range v.Loads {
		v.Loads[load] += usage[load%len(usage)]
	}
}

// Server is the mean of Loads.
func (v *VaryingSum) Server() float64 { return mean(v.Loads) }

// ShareOfType is the model's error as a share of the whole type.
func (v *VaryingSum) ShareOfType() float64 { return (v.Model - v.Server()) / v.WholeType }

// withinLimit holds the error to VaryingLimit of the whole type. So that steady
// keys cannot hide a bias, it also holds it to that share of the varying keys
// alone, plus four standard errors of the server's mean.
func (v *VaryingSum) withinLimit() bool {
	if v.Loads == nil {
		return true
	}
	server, loads, squares := v.Server(), float64(len(v.Loads)), 0.0
	for _, sum := range v.Loads {
		squares += math.Pow(float64(sum)-server, 2)
	}
	standardError := math.Sqrt(squares / max(loads-1, 1) / loads)
	return math.Abs(v.Model-server) <= min(VaryingLimit*v.WholeType, VaryingLimit*server+4*standardError)
}

// Compare holds a prediction against the answers.
func (p *Prediction) Compare(a *Answers) *Comparison {
	c := &Comparison{Keys: len(p.Names), MeanGrowth: mean(a.Growth), Total: float64(p.Total), limit: TotalLimit}
	if a.AsStored || a.InCluster() {
		c.limit = LooseLimit
	}
	for i := range p.Costs {
		cost, usage := &p.Costs[i], a.Usage[i]
		c.UsageSum += mean(usage)
		c.VaryingSums[p.Types[i]].WholeType += mean(usage)
		if cost.FieldTTLs > 0 {
			c.limit = LooseLimit
		}
		switch {
		case a.AsStored: // loading converts what the writer had not
		case cost.Encoding.String() != a.Encodings[i]:
			c.Wrong = append(c.Wrong, fmt.Sprintf("%.60q is %s, not %s", p.Names[i], a.Encodings[i], cost.Encoding))
		case cost.Varies || len(usage) > 1:
			c.Varying++
			c.VaryingSums[p.Types[i]].add(cost.MemoryUsage, usage, len(a.Growth))
		case cost.MemoryUsage != usage[0]:
			c.Wrong = append(c.Wrong, fmt.Sprintf("%.60q (%s) reports %d, not %d", p.Names[i], cost.Encoding, usage[0], cost.MemoryUsage))
		}
	}
	return c
}

func mean(values []int64) (sum float64) {
	for _, value := range values {
		sum += float64(value)
	}
	return sum / float64(len(values))
}

// Err names every limit that the model misses.
func (c *Comparison) Err() error {
	const listed = 20
	var faults []error
	for _, key := range c.Wrong[:min(len(c.Wrong), listed)] {
		faults = append(faults, errors.New(key))
	}
	if len(c.Wrong) > listed {
		faults = append(faults, fmt.Errorf("and %d more keys", len(c.Wrong)-listed))
	}
	for typ, sum := range c.VaryingSums {
		if !sum.withinLimit() {
			faults = append(faults, fmt.Errorf("varying keys of type %s report %.0f, not %.0f", keyspace.Type(typ), sum.Server(), sum.Model))
		}
	}
	if math.Abs(c.Total-c.MeanGrowth) > c.limit*c.MeanGrowth+ServerNoise {
		faults = append(faults, fmt.Errorf("used_memory grows by %.0f, not %.0f", c.MeanGrowth, c.Total))
	}
	return errors.Join(faults...)
}
