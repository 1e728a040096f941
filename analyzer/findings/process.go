package findings

import "fmt"

// Process is a server's memory at each level, as INFO gives it:
//
//	Used <= Allocated <= Active <= Resident <= RSS
//	     caches       holes     retained    outside the allocator
//
// The three in the middle are 0 where the allocator does not measure them.
type Process struct {
	Used, Allocated, Active, Resident, RSS int64
	Peak                                   int64
	// Movable is the part of the holes that active defragmentation can close,
	// or 0 where the server has none.
	Movable int64
}

// Verdict is what a fragmentation ratio means.
type Verdict string

// The verdicts.
const (
	Healthy    Verdict = "healthy"
	Small      Verdict = "small" // a high ratio, of too few bytes to mean anything
	Fragmented Verdict = "fragmented"
	OldPeak    Verdict = "old-peak"
	Unmanaged  Verdict = "outside-allocator"
	Swapping   Verdict = "swapping"
)

// Ratio is the fragmentation ratio.
func (p *Process) Ratio() float64 { return float64(p.RSS) / float64(p.Used) }

// Excess is the bytes behind the ratio.
func (p *Process) Excess() int64 { return p.RSS - p.Used }

// Reclaimable is about what a restart or a failover would return.
func (p *Process) Reclaimable() int64 {
	if p.Active == 0 {
		return max(p.Excess()-idleExcess, 0)
	}
	return max(min(p.Resident-p.Allocated, p.Excess()), 0)
}

// idleExcess is about what an empty server's RSS has on top of its used_memory.
const idleExcess = 8 << 20

// Verdict says what the ratio means.
func (p *Process) Verdict(options Options) Verdict {
	l := options.levels()
	least, holes, retained := l[fragmentedBytes], p.Active-p.Allocated, p.Resident-p.Active
	switch excess := p.Excess(); {
	case excess < 0 && -excess >= least:
		return Swapping
	case excess <= l.of(fragmentedShare, p.Used):
		return Healthy
	case holes >= least && holes >= min(excess, retained)/3:
		return Fragmented
	case excess < idleExcess+least:
		return Small
	case p.Peak-p.Used >= excess/2 && (p.Active == 0 || retained >= excess/3):
		return OldPeak
	case p.Active == 0:
		return Fragmented
	}
	return Unmanaged
}

func (j *judge) process(s *Server) {
	p := s.Process
	evidence := Evidence{Source: s.Label, Bytes: p.RSS, Waste: p.Reclaimable(), Measured: p.RSS, Limit: p.Used}
	holds := say("{} occupies {} for {} in use, a ratio of {}", s.subject(), size(p.RSS), size(p.Used), amount(fmt.Sprintf("%.2f", p.Ratio())))
	found := func(id string, severity Severity, message, remedy Phrase) {
		j.findings = append(j.findings, Finding{ID: id, Severity: severity, Message: message, Evidence: evidence, Remedy: remedy})
	}
	switch p.Verdict(j.Options) {
	case Fragmented:
		remedy := say("A restart or a failover would return about {}.", size(p.Reclaimable()))
		if p.Movable > 0 {
			remedy = say("'activedefrag yes' would return about {}, once 'active-defrag-ignore-bytes' is below that. {}", size(p.Movable), remedy)
		}
		found("fragmentation", Warning, say("{}: freed keys have left holes in pages that are still in use.", holds), remedy)
	case OldPeak:
		found("old-peak", Info, say("{}: it once used {}, and the allocator has kept what was freed.", holds, size(p.Peak)),
			say("New data will reuse them. 'MEMORY PURGE' on jemalloc, or a restart, would return about {}. Size the machine for the peak.", size(p.Reclaimable())))
	case Swapping:
		found("swapping", Critical, say("{}: {} is not in RAM. It is swapped out, unless it was allocated and never written.", holds, size(-p.Excess())),
			say("Check 'VmSwap' in '/proc/PID/status'. If it is not 0, add RAM or lower 'maxmemory': a command that meets a swapped page stalls all clients."))
	}
}
