package families

// node is a place in the trie of tracked paths.
type node[T any] struct {
	few  []edge[T] // searched first: most nodes have one or two children
	many map[label]*node[T]
	// lossy is set if some edge has given up its word, or more.
	lossy bool
	leaf  *Tracked[T]
}

const fewEdges = 8

type edge[T any] struct {
	label
	to *node[T]
}

// label names an edge by what a token shows at a glance, so that following an
// intact edge needs no look-up in the vocabulary.
type label struct {
	facets uint32
	word   string
}

func intactFacets(sep Separator, ahead uint8, variable bool) uint32 {
	if variable {
		return uint32(sep) | 1<<24
	}
	return uint32(sep) | uint32(ahead)<<8
}

func (s *Step) label() label {
	if s.Loss == Intact {
		return label{intactFacets(s.Sep, s.Ahead, s.Kind == Variable), s.Word}
	}
	return label{facets: s.class() | uint32(s.Kind)<<26 | uint32(s.Loss)<<28}
}

func (n *node[T]) child(facets uint32, word []byte) *node[T] {
	for i := range n.few {
		if e := &n.few[i]; e.facets == facets && e.word == string(word) {
			return e.to
		}
	}
	return n.many[label{facets, string(word)}]
}

// follow returns the child that takes the token, and the loss on the way there.
func (n *node[T]) follow(name []byte, t *token) (*node[T], Loss) {
	var word []byte
	if !t.variable {
		word = name[t.start:t.end]
	}
	if next := n.child(intactFacets(t.sep, t.ahead, t.variable), word); next != nil || !n.lossy {
		return next, Intact
	}
	step := stepOf(t, word)
	for loss := LostWord; loss <= LostKind; loss++ {
		lossy := step.losing(loss)
		if next := n.child(lossy.label().facets, nil); next != nil {
			return next, loss
		}
	}
	return nil, Intact
}

// find returns the leaf that takes the name, or nil.
func (n *node[T]) find(name []byte, tokens []token) *Tracked[T] {
	for i := range tokens {
		if n, _ = n.follow(name, &tokens[i]); n == nil {
			return nil
		}
		if n.leaf != nil {
			break
		}
	}
	return n.leaf
}

// pathFor returns the path for a name that no leaf takes.
func (n *node[T]) pathFor(name []byte, tokens []token) Path {
	path := make(Path, len(tokens))
	for i := range tokens {
		t, loss := &tokens[i], Intact
		if n != nil {
			n, loss = n.follow(name, t)
		}
		word := name[t.start:t.end]
		if path[i] = stepOf(t, word).losing(loss); loss == Intact && !t.variable {
			path[i].Word = string(word)
		}
	}
	return path
}

func (n *node[T]) insert(leaf *Tracked[T]) {
	for i := range leaf.Path {
		step := &leaf.Path[i]
		name := step.label()
		next := n.child(name.facets, []byte(name.word))
		if next == nil {
			next = n.add(name)
		}
		n.lossy = n.lossy || step.Loss != Intact
		n = next
	}
	n.leaf = leaf
}

func (n *node[T]) add(name label) *node[T] {
	next := &node[T]{}
	if len(n.few) < fewEdges {
		n.few = append(n.few, edge[T]{name, next})
		return next
	}
	if n.many == nil {
		n.many = map[label]*node[T]{}
	}
	n.many[name] = next
	return next
}
