package analyzer

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

const witnessesKept = 128

// Witness stands for one key, without its name or value:
//
//	[slot 14 bits][hash of database and name 34][hash of expiry and size 16]
//
// Every shard keeps its lowest, so two that hold the same keys keep the same
// ones. The slot comes first so that most keys need no hashing.
type Witness uint64

const (
	shapeBits = 16
	nameBits  = 34
)

func witnessOf(r *keyspace.Record, cost *costmodel.Cost, slot int) Witness {
	shape := [...]int64{int64(r.Type), cost.Elements, cost.Parts[costmodel.Payload], 0}
	if r.HasExpiry {
		shape[3] = r.ExpiresAt
	}
	var packed [8 * len(shape)]byte
	for i, field := range shape {
		binary.LittleEndian.PutUint64(packed[8*i:], uint64(field))
	}
	name := (xxh3.Hash(r.Name) + uint64(r.DB)) % (1 << nameBits)
	return Witness((uint64(slot)<<nameBits|name)<<shapeBits | xxh3.Hash(packed[:])%(1<<shapeBits))
}

func (w Witness) slot() int     { return int(w >> (nameBits + shapeBits)) }
func (w Witness) name() Witness { return w >> shapeBits }

// witnessSample gathers the lowest witnesses.
type witnessSample struct {
	kept Witnesses
	// ceiling is the highest that has a chance, or 0 while any has.
	ceiling Witness
}

func (s *witnessSample) wants(slot int) bool { return s.ceiling == 0 || slot <= s.ceiling.slot() }

func (s *witnessSample) add(w Witness) {
	if s.ceiling != 0 && w > s.ceiling {
		return
	}
	if s.kept = append(s.kept, w); len(s.kept) == 2*witnessesKept {
		s.kept = s.kept.lowest()
		s.ceiling = s.kept[witnessesKept-1]
	}
}

// Witnesses are a shard's lowest, in order. As text they are base64.
type Witnesses []Witness

func (w Witnesses) lowest() Witnesses {
	slices.Sort(w)
	return w[:min(len(w), witnessesKept)]
}

// reach is the name up to which no key of the shard is missing.
func (w Witnesses) reach() Witness {
	if len(w) < witnessesKept {
		return math.MaxUint64
	}
	return w[len(w)-1].name()
}

// likeness counts the witnesses that two shards can be compared on.
type likeness struct {
	// keys are those of the shard that has fewer. Of them, named are in the
	// other too, and alike also have the same size and expiry there.
	keys, named, alike int
	// shapes is the number of different sizes and expiries among those alike.
	shapes int
}

func (w Witnesses) compare(other Witnesses) (l likeness) {
	reach := min(w.reach(), other.reach())
	within := func(all Witnesses) Witnesses {
		for len(all) > 0 && all[len(all)-1].name() > reach {
			all = all[:len(all)-1]
		}
		return all
	}
	a, b := within(w), within(other)
	l.keys = min(len(a), len(b))
	var shapes []uint16
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].name() < b[0].name():
			a = a[1:]
		case a[0].name() > b[0].name():
			b = b[1:]
		default:
			if l.named++; a[0] == b[0] {
				shapes = append(shapes, uint16(a[0]))
			}
			a, b = a[1:], b[1:]
		}
	}
	slices.Sort(shapes)
	l.alike, l.shapes = len(shapes), len(slices.Compact(shapes))
	return l
}

// MarshalText implements encoding.TextMarshaler.
func (w Witnesses) MarshalText() ([]byte, error) {
	packed, err := binary.Append(nil, binary.BigEndian, []Witness(w))
	return base64.StdEncoding.AppendEncode(nil, packed), err
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (w *Witnesses) UnmarshalText(text []byte) error {
	packed, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil || len(packed)%8 != 0 || len(packed) > 8*witnessesKept {
		return errors.New("a shard's sample of keys is damaged")
	}
	*w = make(Witnesses, len(packed)/8)
	_, err = binary.Decode(packed, binary.BigEndian, []Witness(*w))
	return err
}
