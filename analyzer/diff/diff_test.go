package diff

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/rdbcost/rdbcost/analyzer"
	"github.com/rdbcost/rdbcost/internal/keytest"
)

type (
	key  = keytest.Key
	keys = keytest.Keys
)

// compare also checks that every sum holds.
func compare(t *testing.T, before, after *analyzer.State, top int) *Result {
	t.Helper()
	r, err := Compare(before, after, top)
	if err != nil {
		t.Fatal(err)
	}
	var sum Change
	for _, row := range r.Families {
		sum.add(row.Change)
		if c := row.Causes; c.Keys+c.Values+c.Encodings+c.TTLs != row.Delta.Bytes || row.Delta != minus(row.New, row.Old) {
			t.Errorf("a row does not add up: %+v", row)
		}
	}
	if sum != r.Total || r.Total.Old != before.Total() || r.Total.New != after.Total() {
		t.Errorf("rows %+v and total %+v, from %+v to %+v", sum, r.Total, before.Total(), after.Total())
	}
	return r
}

func carts(like key, first, count int) keys {
	like.Name = "cart:%d"
	return keytest.Numbered(like, 100_000+first, count)
}

func TestOneCauseAtATime(t *testing.T) {
	small, outgrown, giant := key{Fields: 20, Size: 64}, key{Fields: 20, Size: 65}, key{Fields: 50_000, Size: 10}
	expiring := small
	expiring.TTL = true
	mixed := slices.Concat(carts(small, 0, 500), carts(outgrown, 500, 100))
	for name, c := range map[string]struct {
		before, after keys
		cause         func(Causes) int64
		shift         string
	}{
		"more keys":         {carts(small, 0, 500), carts(small, 0, 900), byKeys, ""},
		"more of a mix":     {mixed, slices.Concat(mixed, carts(small, 1000, 500), carts(outgrown, 1500, 100)), byKeys, ""},
		"beside a giant":    {append(carts(small, 1, 10), carts(giant, 0, 1)...), append(carts(small, 1, 500), carts(giant, 0, 1)...), byKeys, ""},
		"longer strings":    {carts(key{Size: 20}, 0, 500), carts(key{Size: 200}, 0, 500), byValues, ""},
		"more fields":       {carts(small, 0, 500), carts(key{Fields: 40, Size: 64}, 0, 500), byValues, ""},
		"an upgrade":        {carts(small, 0, 600), mixed, byEncodings, "100+0 listpack hashtable"},
		"a further upgrade": {mixed, append(carts(small, 0, 200), carts(outgrown, 200, 400)...), byEncodings, "300+0 listpack hashtable"},
		"TTLs":              {carts(small, 0, 500), append(carts(small, 0, 100), carts(expiring, 100, 400)...), byTTLs, "400+0 persistent expiring"},
		"a giant grows": {
			append(carts(small, 1, 100), carts(giant, 0, 1)...),
			slices.Concat(carts(small, 1, 95), carts(outgrown, 96, 5), carts(key{Fields: 200_000, Size: 10}, 0, 1)),
			byValues, "5+0 listpack hashtable",
		},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := c.before.Scan(t), c.after.Scan(t)
			forward, back := compare(t, before, after, 0), compare(t, after, before, 0)
			for _, r := range []*Result{forward, back} {
				row := r.Families[0]
				others := abs(byKeys(row.Causes)) + abs(byValues(row.Causes)) + abs(byEncodings(row.Causes)) + abs(byTTLs(row.Causes)) - abs(c.cause(row.Causes))
				if others >= abs(row.Delta.Bytes)/10 {
					t.Errorf("a change of %d has the causes %+v", row.Delta.Bytes, row.Causes)
				}
			}
			var shifts string
			for _, s := range forward.Shifts {
				shifts += fmt.Sprintf("%d+%d %s %s", s.Keys, s.Added, s.From, s.To)
			}
			if shifts != c.shift {
				t.Errorf("got the shifts %q, want %q", shifts, c.shift)
			}
		})
	}
}

func byKeys(c Causes) int64      { return c.Keys }
func byValues(c Causes) int64    { return c.Values }
func byEncodings(c Causes) int64 { return c.Encodings }
func byTTLs(c Causes) int64      { return c.TTLs }

func TestNewKeysWithoutATTLAreNamed(t *testing.T) {
	before := carts(key{Size: 10, TTL: true}, 0, 1000)
	r := compare(t, before.Scan(t), append(before, carts(key{Size: 10}, 1000, 30)...).Scan(t), 0)
	if s := r.Shifts; len(s) != 1 || s[0].To != Persistent || s[0].Keys != 0 || s[0].Added != 30 || r.Total.WithoutTTL != (analyzer.Sum{Keys: 30, Bytes: s[0].Bytes}) {
		t.Errorf("got %+v and %+v", s, r.Total)
	}
}

// inboxes has a key for each of so many made-up user names.
func inboxes(users int) (all keys) {
	random := rand.New(rand.NewPCG(1, 2))
	for range users {
		user := make([]byte, 7)
		for i := range user {
			user[i] = byte('g' + random.IntN(20))
		}
		all = append(all, key{Name: "user:" + string(user) + ":inbox", Size: 10})
	}
	return all
}

func TestFamiliesLineUpAcrossDepths(t *testing.T) {
	few := inboxes(3).Scan(t)
	if n := len(few.Families()); n != 3 {
		t.Fatalf("alone, three users make %d families", n)
	}
	// Hundreds of names are folded afterwards; thousands are not even tracked.
	for _, users := range []int{300, 6000} {
		r := compare(t, few, inboxes(users).Scan(t), 0)
		if row := r.Families[0]; len(r.Families) != 2 || row.Pattern != "user:*:inbox" || row.Old.Keys != 3 || len(r.NewFamilies)+len(r.VanishedFamilies) > 0 {
			t.Errorf("%d users: got %+v", users, r.Families)
		}
	}
	if !reflect.DeepEqual(few, inboxes(3).Scan(t)) {
		t.Error("comparing changed a state")
	}
}

func TestWhatCameAndWentIsNamedBeyondTheTopRows(t *testing.T) {
	common := carts(key{Size: 10}, 0, 300)
	before := slices.Concat(common, keytest.Numbered(key{Name: "job:%d"}, 0, 50), keys{{Name: "cart:1", Size: 50_000}, {Name: "cart:2", Size: 90_000}})
	after := slices.Concat(common, keytest.Numbered(key{Name: "lock:%d"}, 0, 70), keys{{Name: "cart:3", Size: 5 << 20}, {Name: "cart:2", Size: 90_000}})
	r := compare(t, before.Scan(t), after.Scan(t), 1)
	if len(r.NewFamilies) != 1 || r.NewFamilies[0].Pattern != "lock:*" || len(r.VanishedFamilies) != 1 || r.VanishedFamilies[0].Pattern != "job:*" {
		t.Errorf("new %+v, vanished %+v", r.NewFamilies, r.VanishedFamilies)
	}
	if r.Families[0].Pattern != "cart:*" || r.Families[1].Pattern != "[2 others]" {
		t.Errorf("got %+v", r.Families)
	}
	big := compare(t, before.Scan(t), after.Scan(t), 0).BigKeys
	if len(big) != 2 || big[0].Key.String() != "cart:3" || !big[0].Old.AtMost || big[1].Key.String() != "cart:1" || big[1].Delta > -50_000 {
		t.Errorf("got %+v", big)
	}
}

func TestSumsHoldForAnyTwoSides(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	side := func() *analyzer.State {
		var all keys
		for i := range random.IntN(6) {
			like := key{Name: []string{"cart:%d", "user:%d:name", "%d"}[random.IntN(3)], Fields: random.IntN(3) * 5, Size: 50 + random.IntN(30), TTL: random.IntN(2) == 0}
			all = append(all, keytest.Numbered(like, 100*i, random.IntN(100))...)
		}
		state := all.Scan(t)
		if len(all) > 0 && random.IntN(3) == 0 {
			state.Shards[0].Origin.Population = int64(len(all) + random.IntN(5000))
		}
		return state
	}
	for range 40 {
		r := compare(t, side(), side(), random.IntN(3))
		for _, s := range r.Shifts {
			if s.Keys < 0 || s.Added < 0 || s.Keys+s.Added == 0 || s.Bytes > r.Total.New.Bytes {
				t.Errorf("got %+v", s)
			}
		}
	}
}
