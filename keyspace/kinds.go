package keyspace

import (
	"fmt"
	"slices"
	"strings"
)

// Type is a key's data type.
type Type uint8

// The data types.
const (
	String Type = iota
	List
	Set
	ZSet
	Hash
	Stream
	Array
	Module
	Bitmap
	PathHash
	Limiter

	// NumTypes sizes arrays that are indexed by Type.
	NumTypes = iota
)

var typeNames = [NumTypes]string{
	"string", "list", "set", "zset", "hash", "stream", "array", "module", "bitmap", "pathhash", "gcra",
}

// String returns the word that TYPE prints.
func (t Type) String() string { return typeNames[t] }

// MarshalText implements encoding.TextMarshaler.
func (t Type) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads a word of TYPE, in any letter case.
func (t *Type) UnmarshalText(text []byte) error {
	return parseName(t, "type", typeNames[:], text)
}

// Encoding is the structure that holds a value in memory.
type Encoding uint8

// The encodings.
const (
	Raw Encoding = iota
	Int
	Embstr
	Listpack
	ListpackEx // a hash listpack with field TTLs
	Ziplist
	Zipmap
	Intset
	Quicklist
	LinkedList
	Hashtable
	Skiplist
	BTree
	StreamTree
	SlicedArray
	TemplateListpack
	TemplateArray

	// NumEncodings sizes arrays that are indexed by Encoding.
	NumEncodings = iota
)

var encodingNames = [NumEncodings]string{
	"raw", "int", "embstr", "listpack", "listpackex", "ziplist", "zipmap", "intset", "quicklist",
	"linkedlist", "hashtable", "skiplist", "btree", "stream", "sliced-array",
	"template-listpack", "template-array",
}

// String returns the word that OBJECT ENCODING prints.
func (e Encoding) String() string { return encodingNames[e] }

// Compact reports whether the encoding packs a whole collection into one allocation.
func (e Encoding) Compact() bool { return Listpack <= e && e <= Intset }

// MarshalText implements encoding.TextMarshaler.
func (e Encoding) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// UnmarshalText reads a word of OBJECT ENCODING, in any letter case.
func (e *Encoding) UnmarshalText(text []byte) error {
	return parseName(e, "encoding", encodingNames[:], text)
}

func parseName[T ~uint8](into *T, kind string, names []string, text []byte) error {
	i := slices.Index(names, strings.ToLower(string(text)))
	if i < 0 {
		return fmt.Errorf("unknown %s %q: use one of %s", kind, text, strings.Join(names, ", "))
	}
	*into = T(i)
	return nil
}
