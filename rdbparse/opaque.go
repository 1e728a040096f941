package rdbparse

import "github.com/rdbcost/rdbcost/keyspace"

// maxModuleTypes bounds the type names that a dump can give its reader's callers to keep.
const maxModuleTypes = 256

// opaque reports bytes whose layout in memory the dump does not reveal.
func (d *decoder) opaque(bytes, entries int64) {
	if d.sinking() {
		d.sink.Block(keyspace.Block{Format: keyspace.Raw, Bytes: bytes, Entries: entries, Count: 1})
	}
}

// module reads a module's value: <module id> <items>.
func (d *decoder) module(*layout) {
	// Only the parser, which has a source, meets every module.
	if id := d.length(); d.src != nil && d.err == nil {
		if d.moduleName(id); len(d.modules) > maxModuleTypes {
			d.failf("the module types are beyond the limit of %d", maxModuleTypes)
		}
	}
	d.begin(0)
	d.opaque(d.moduleItems())
}

// moduleItems skips { <tag> <item> } 0, and returns the items' size and number.
func (c *cursor) moduleItems() (bytes, items int64) {
	const tagEnd, tagSigned, tagUnsigned, tagFloat, tagDouble, tagString = 0, 1, 2, 3, 4, 5
	for ; c.err == nil; items++ {
		switch tag := c.length(); tag {
		case tagEnd:
			return bytes, items
		case tagSigned, tagUnsigned:
			c.length()
			bytes += 8
		case tagFloat:
			c.skip(4)
			bytes += 4
		case tagDouble:
			c.skip(8)
			bytes += 8
		case tagString:
			bytes += c.skipString()
		default:
			c.failf("unknown tag %d in a module's data", tag)
		}
	}
	return 0, 0
}

// moduleName decodes a module id: nine characters of six bits, then ten bits of version.
func (d *decoder) moduleName(id uint64) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	if name, known := d.modules[id>>10]; known {
		return name
	}
	var name [9]byte
	for i := range name {
		name[i] = alphabet[id>>(58-6*i)&63]
	}
	if d.modules == nil {
		d.modules = map[uint64]string{}
	}
	d.modules[id>>10] = string(name[:])
	return d.modules[id>>10]
}

// bitmap reads a roaring bitmap: <bytes as a plain bitmap> <string>.
func (d *decoder) bitmap(*layout) {
	d.length()
	d.begin(0)
	d.opaque(d.skipString(), 1)
}

// limiter reads a rate limiter, which is one timestamp.
func (d *decoder) limiter(*layout) {
	d.length()
	d.begin(0)
	d.opaque(8, 1)
}

// pathHash reads <paths> { <path> <fields> { <field> <value> } }, as one block for each path.
func (d *decoder) pathHash(*layout) {
	paths := d.count()
	d.begin(paths)
	for ; paths > 0 && d.err == nil; paths-- {
		bytes := d.skipString()
		strings := 2 * d.count()
		for n := strings; n > 0 && d.err == nil; n-- {
			bytes += d.skipString()
		}
		d.opaque(bytes, 1+strings)
	}
}
