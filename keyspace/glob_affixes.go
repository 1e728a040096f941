package keyspace

// Affixes returns the text that every matching name starts with, and the text
// that it ends with. open is false for a pattern with no star.
func (g *Glob) Affixes() (prefix, suffix []byte, open bool) {
	head, tail := 0, len(g.tail.text)
	for head < len(g.head.text) && g.head.isLiteral(head) {
		head++
	}
	for tail > 0 && g.tail.isLiteral(tail-1) {
		tail--
	}
	return g.head.text[:head], g.tail.text[tail:], g.hasStar
}

func (r *run) isLiteral(at int) bool {
	if r.sets == nil {
		return true
	}
	_, isOnly := r.sets[at].only()
	return isOnly
}
