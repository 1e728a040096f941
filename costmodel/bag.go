package costmodel

// bagSizes is the size from which a bag prices an item as it comes.
const bagSizes = 1024

// bag counts items by size, so that each size is priced once and only when the
// encoding is known.
type bag struct {
	counts [bagSizes]int64
	sizes  []uint16 // those with a count
	price  func(t *tally, count, size int64)
	// overflow takes the items too large to count.
	overflow *tally
}

func (b *bag) add(size int64) {
	if uint64(size) < bagSizes && b.counts[size] > 0 {
		b.counts[size]++
		return
	}
	b.addNew(size)
}

func (b *bag) addNew(size int64) {
	if uint64(size) >= bagSizes {
		b.price(b.overflow, 1, size)
		return
	}
	b.counts[size] = 1
	b.sizes = append(b.sizes, uint16(size))
}

func (b *bag) book(t *tally) {
	for _, size := range b.sizes {
		b.price(t, b.counts[size], int64(size))
	}
}

func (b *bag) clear() {
	for _, size := range b.sizes {
		b.counts[size] = 0
	}
	b.sizes = b.sizes[:0]
}

// scale multiplies every count, to get from a sample to the whole.
func (b *bag) scale(factor float64) {
	for _, size := range b.sizes {
		b.counts[size] = times(factor, b.counts[size])
	}
}
