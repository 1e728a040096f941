package costmodel

// Sizes that no release has changed.
const (
	pointer      = 8
	objectSize   = 16 // redisObject: type, encoding, LRU, refcount, pointer
	dictEntry    = 24 // key, value, next
	keyOnlyEntry = 16 // key, next
)

// charge is what MEMORY USAGE counts for an allocation: a number of bytes, or
// one of these.
type charge int64

const (
	omitted   charge = 0
	requested charge = -1
	rounded   charge = -2
)

func (c charge) of(request, size int64) int64 {
	switch c {
	case requested:
		return request
	case rounded:
		return size
	}
	return int64(c)
}

// tally adds up allocations. Every formula of the model writes to one, so that
// totals, size classes and traces cannot disagree.
type tally struct {
	*Server
	sums
	classes *classCounts
	trace   *[]Allocation // nil unless tracing
}

type sums struct {
	parts Ledger
	usage int64
	// noise bounds how far above usage the server's random answer may be.
	noise     float64
	estimated bool
}

// add books count allocations of one size, all of whose bytes are of one part.
func (t *tally) add(label string, part Part, count, request int64, c charge) {
	size, class := t.alloc.place(request)
	lost, usage := count*(size-request), count*c.of(request, size)
	t.parts[part] += count * request
	t.parts[Rounding] += lost
	t.usage += usage
	t.classes[class].allocations += count
	t.classes[class].lost += lost
	if t.trace != nil {
		t.note(Allocation{label, float64(count), size, count * request, count * size, usage})
	}
}

// expect is add for a count that is an expected value.
func (t *tally) expect(label string, part Part, count float64, request int64, c charge) {
	size, class := t.alloc.place(request)
	asked, held := times(count, request), times(count, size)
	usage := times(count, c.of(request, size))
	t.parts[part] += asked
	t.parts[Rounding] += held - asked
	t.usage += usage
	t.classes[class].allocations += times(count, 1)
	t.classes[class].lost += held - asked
	if t.trace != nil {
		t.note(Allocation{label, count, size, asked, held, usage})
	}
}

func times(count float64, bytes int64) int64 { return int64(count*float64(bytes) + 0.5) }

// overcharge books bytes that MEMORY USAGE counts although nothing holds them.
func (t *tally) overcharge(label string, bytes int64) {
	t.usage += bytes
	if t.trace != nil {
		t.note(Allocation{Label: label, Reported: bytes})
	}
}

// extrapolate books more of what was booked since before, to make it scale times as much.
func (t *tally) extrapolate(label string, part Part, before *sums, scale float64) {
	if scale == 1 {
		return
	}
	held, usage := times(scale-1, t.parts.Total()-before.parts.Total()), times(scale-1, t.usage-before.usage)
	t.parts[part] += held
	t.usage += usage
	if t.trace != nil {
		t.note(Allocation{label + ", extrapolated", 1, held, held, held, usage})
	}
}

// averaged books the byte that MEMORY USAGE can lose on a collection. Even with
// every element sampled it adds their mean size times their count to the fixed
// part, in floating point, and drops the fraction.
func (t *tally) averaged(fixed, elements, count int64) {
	if t.reports.counters || count == 0 {
		return
	}
	product := float64(float64(elements) / float64(count) * float64(count)) // the conversion prevents a fused multiply-add
	if lost := fixed + elements - int64(float64(fixed)+product); lost != 0 {
		t.overcharge("floating-point arithmetic", -lost)
	}
}

// move says that some bytes already booked are of another part.
func (t *tally) move(from, to Part, bytes int64) {
	t.parts[from] -= bytes
	t.parts[to] += bytes
}

// absorb adds another tally's allocations.
func (t *tally) absorb(other *tally) {
	t.parts.Add(&other.parts)
	t.usage += other.usage
	t.noise += other.noise
	t.estimated = t.estimated || other.estimated
	for class := range other.classes {
		t.classes[class].allocations += other.classes[class].allocations
		t.classes[class].lost += other.classes[class].lost
	}
	if t.trace != nil {
		for _, a := range *other.trace {
			t.note(a)
		}
	}
}

// sdsSize is the request for a string:
//
//	[header: 1, 3, 5 or 9 bytes][text][0]
//
// The empty string has the 3-byte header, because it is made to be appended to.
func (p *profile) sdsSize(length int64) int64 {
	switch {
	case isShort(length):
		return 1 + length + 1
	case length <= p.sds8:
		return 3 + length + 1
	case length <= p.sds16:
		return 5 + length + 1
	}
	return 9 + length + 1
}

// inlineSize is sdsSize for a string inside another allocation. It cannot be
// appended to, so that an empty one has the 1-byte header too.
func (p *profile) inlineSize(length int64) int64 {
	if length == 0 {
		return 1 + 1
	}
	return p.sdsSize(length)
}

func isShort(length int64) bool { return uint64(length-1) < 31 }

// sds books count strings of one length, whose text is of the given part.
func (t *tally) sds(label string, text Part, count, length int64) {
	c := t.reports.longStrings
	if isShort(length) {
		c = t.reports.shortStrings
	}
	t.add(label, Headers, count, t.sdsSize(length), c)
	t.move(Headers, text, count*length)
}
