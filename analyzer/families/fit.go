package families

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// MaxTracked is the most inferred patterns that Merge leaves.
const MaxTracked = 4096

// Merge combines tracked patterns, which it consumes, into at most MaxTracked
// besides those of rules, in a fixed order.
//
// The allowance is shared out down the tree of paths. At each step, patterns
// split by kind, then by class, then by word. A branch that asks for little
// gets all it asks for, and the rest get equal shares. Where there are too many
// branches for that, they merge, and the step records the loss.
//
// More names can only raise what a branch asks for and lower what it gets, and
// a branch with a loss goes on asking for everything. So whatever was lost on
// part of the names would also be lost on all of them, and the result is the
// same however early and often Merge is called.
func Merge[T any, P Tally[T]](tracked []*Tracked[T]) []*Tracked[T] {
	var f fitter[T, P]
	tracked = f.combine(tracked)
	rules := sort.Search(len(tracked), func(i int) bool { return tracked[i].Rule != "" })
	fitted := f.fit(tracked[:rules], 0, LostKind, MaxTracked)
	return f.combine(append(fitted, tracked[rules:]...))
}

type fitter[T any, P Tally[T]] struct{}

// combine sorts the patterns and merges equal ones.
func (fitter[T, P]) combine(tracked []*Tracked[T]) []*Tracked[T] {
	compare := func(a, b *Tracked[T]) int { return cmp.Or(cmp.Compare(a.Rule, b.Rule), comparePaths(a.Path, b.Path)) }
	slices.SortFunc(tracked, compare)
	distinct := make([]*Tracked[T], 0, len(tracked))
	for _, t := range tracked {
		if len(distinct) == 0 || compare(distinct[len(distinct)-1], t) != 0 {
			distinct = append(distinct, t)
			continue
		}
		kept := distinct[len(distinct)-1]
		P(&kept.Tally).Merge(&t.Tally)
		if kept.Tail != t.Tail {
			kept.Tail = ""
		}
	}
	return distinct
}

// fit reduces sorted, distinct patterns to at most allowance. They agree on
// every step before depth, and on that step's facets before the one that the
// given loss would give up.
func (f fitter[T, P]) fit(tracked []*Tracked[T], depth int, facet Loss, allowance int) []*Tracked[T] {
	if len(tracked) <= 1 || demand(tracked, depth) <= allowance {
		return slices.Clip(tracked)
	}
	if facet == Intact {
		return f.fit(tracked, depth+1, LostKind, allowance)
	}
	branches := branchesOf(tracked, depth, facet)
	demands := make([]int, len(branches))
	for i, branch := range branches {
		demands[i] = demand(branch, depth)
	}
	// Words are kept apart only while each can have a useful share, since that
	// share is all that they can have between them once they merge.
	least := 1.0
	if facet == LostWord {
		least = math.Sqrt(float64(allowance))
	}
	alreadyLost := slices.ContainsFunc(tracked, func(t *Tracked[T]) bool { return t.Path[depth].Loss == facet })
	if alreadyLost || granted(demands, least) > float64(allowance) {
		return f.fit(f.lose(tracked, depth, facet), depth+1, LostKind, int(least))
	}
	share := sort.Search(allowance, func(n int) bool { return granted(demands, float64(n+1)) > float64(allowance) })
	var fitted []*Tracked[T]
	for _, branch := range branches {
		fitted = append(fitted, f.fit(branch, depth, facet-1, share)...)
	}
	return fitted
}

func (f fitter[T, P]) lose(tracked []*Tracked[T], depth int, loss Loss) []*Tracked[T] {
	for _, t := range tracked {
		t.Path[depth] = t.Path[depth].losing(loss)
		if loss != LostWord {
			t.Path = t.Path[:depth+1]
		}
	}
	return f.combine(tracked)
}

// demand is the allowance that the patterns would need to lose nothing from depth on.
func demand[T any](tracked []*Tracked[T], depth int) int {
	for _, t := range tracked {
		if slices.ContainsFunc(t.Path[depth:], func(s Step) bool { return s.Loss != Intact }) {
			return math.MaxInt
		}
	}
	return len(tracked)
}

// granted is the total handed out if no branch gets more than share.
func granted(demands []int, share float64) float64 {
	whole, capped := 0, 0
	for _, d := range demands {
		if float64(d) <= share {
			whole += d
		} else {
			capped++
		}
	}
	return float64(whole) + float64(float64(capped)*share) // the conversion forbids a fused multiply-add
}

// branchesOf splits sorted patterns where the facet changes.
func branchesOf[T any](tracked []*Tracked[T], depth int, facet Loss) (branches [][]*Tracked[T]) {
	start := 0
	for i := 1; i <= len(tracked); i++ {
		if i == len(tracked) || differ(&tracked[start].Path[depth], &tracked[i].Path[depth], facet) {
			branches, start = append(branches, tracked[start:i]), i
		}
	}
	return branches
}

func differ(a, b *Step, facet Loss) bool {
	switch facet {
	case LostKind:
		return a.Kind != b.Kind
	case LostClass:
		return a.class() != b.class()
	}
	return a.Word != b.Word
}
