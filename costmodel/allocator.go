package costmodel

import "math/bits"

// The allocators that a server can be built with.
const (
	// Jemalloc is the copy that Redis and Valkey bundle, with 8-byte steps up to 64.
	Jemalloc = "jemalloc"
	// JemallocQ16 is a system jemalloc, as in Debian and Ubuntu, with 16-byte steps.
	JemallocQ16 = "jemalloc-q16"
	// Libc is glibc's malloc.
	Libc = "libc"
)

// Allocators lists the allocators' names.
func Allocators() []string { return []string{Jemalloc, JemallocQ16, Libc} }

var roundings = map[string]func(request int64) int64{
	Jemalloc:    func(request int64) int64 { return classSize(classOf(request)) },
	JemallocQ16: roundQ16,
	Libc:        roundLibc,
}

// The size classes of the bundled jemalloc:
//
//	8 16 24 32 40 48 56 64 | 80 96 112 128 | 160 192 224 256 | 320 ...
//	steps of 8             | then four to each doubling
const (
	tinyClasses  = 8
	largestTiny  = 64
	numClasses   = 160
	largestClass = 1 << 44
)

func classOf(request int64) int {
	if request <= largestTiny {
		return int(max(request-1, 0) >> 3)
	}
	last := uint64(min(request, largestClass) - 1)
	width := bits.Len64(last)
	return tinyClasses + (width-7)*4 + int(last>>(width-3))&3
}

func classSize(class int) int64 {
	if class < tinyClasses {
		return int64(class+1) * 8
	}
	class -= tinyClasses
	return int64(5+class&3) << (4 + class>>2)
}

func roundQ16(request int64) int64 {
	size := classSize(classOf(request))
	if size > 8 {
		return alignUp(size, 16)
	}
	return size
}

// roundLibc is malloc_usable_size: a chunk is a multiple of 16 and at least
// 32, of which 8 are the allocator's own and not in used_memory.
func roundLibc(request int64) int64 { return max(alignUp(request+8, 16), 32) - 8 }

func alignUp(n, step int64) int64 { return (n + step - 1) &^ (step - 1) }

// allocator rounds requests, the small ones by table.
type allocator struct {
	round func(request int64) int64
	small [smallRequests/8 + 1]struct{ size, class uint16 }
}

const smallRequests = 4096

func newAllocator(round func(int64) int64) *allocator {
	a := &allocator{round: round}
	for i := range a.small {
		request := int64(i) * 8
		a.small[i].size, a.small[i].class = uint16(round(request)), uint16(classOf(round(request)))
	}
	return a
}

// place returns the size that a request gets, and the class that it counts in.
func (a *allocator) place(request int64) (size int64, class int) {
	if uint64(request) <= smallRequests {
		entry := a.small[(request+7)>>3]
		return int64(entry.size), int(entry.class)
	}
	return a.placeLarge(request)
}

func (a *allocator) placeLarge(request int64) (size int64, class int) {
	size = max(a.round(request), request)
	return size, classOf(size)
}

func (a *allocator) size(request int64) int64 {
	size, _ := a.place(request)
	return size
}
