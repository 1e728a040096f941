package rdbparse

import "github.com/rdbcost/rdbcost/keyspace"

// maxTemplateFields bounds the field names of all templates together, which stay in memory.
const maxTemplateFields = 1 << 22

// template is the field names that hashes share.
type template struct {
	sizes []int64
	// previews holds the start of each name, one after another.
	previews []byte
}

// template reads a definition: <id> <fields> { <field> }.
func (d *decoder) template() {
	g := d.grammar
	id, count := d.length(), d.count()
	if g.templateFields += count + 1; g.templateFields > maxTemplateFields {
		d.failf("hash templates are beyond the limit of %d fields", maxTemplateFields)
	}
	var fields template
	for ; count > 0 && d.err == nil; count-- {
		s := d.span()
		fields.sizes = append(fields.sizes, s.size)
		fields.previews = append(fields.previews, d.head(s, keyspace.PreviewBytes)...)
		d.skip(s.stored)
	}
	g.templates[id] = fields
}

func (d *decoder) fieldsOf(id uint64) template {
	fields, defined := d.grammar.templates[id]
	if !defined {
		d.failf("hash template %d is not defined", id)
	}
	return fields
}

// templateArray reads <template id> { <value> }, with one value for each of the template's fields.
func (d *decoder) templateArray(*layout) {
	fields := d.fieldsOf(d.length())
	d.begin(int64(len(fields.sizes)))
	for len(fields.sizes) > 0 && d.err == nil {
		d.part(valuePart, &d.templateElement(&fields).Value)
		d.emit()
	}
}

// templateListpack reads a listpack of the template's id and then the values.
func (d *decoder) templateListpack(*layout) {
	s := d.span()
	if d.sink == nil {
		d.skip(s.stored)
		return
	}
	block := s.block(keyspace.Listpack)
	block.Entries = d.countEntries(s, keyspace.Listpack)
	block.Count = max(0, block.Entries-1)
	if d.begin(block.Count); d.err != nil || !d.sink.Block(block) {
		d.skip(s.stored)
		return
	}
	p := d.open(s, keyspace.Listpack)
	fields := d.fieldsOf(uint64(p.nextInt()))
	for len(fields.sizes) > 0 && p.err == nil {
		e := d.templateElement(&fields)
		if text := p.next(&e.Value); d.previews != nil {
			d.keepPreview(valuePart, &e.Value, text)
		}
		if p.err == nil {
			d.emit()
		}
	}
	d.close()
}

// templateElement starts an element with the first of the fields, which it takes off them.
func (d *decoder) templateElement(fields *template) *keyspace.Element {
	e, size := d.element(), fields.sizes[0]
	preview := fields.previews[:min(size, keyspace.PreviewBytes)]
	fields.sizes, fields.previews = fields.sizes[1:], fields.previews[len(preview):]
	setText(&e.Member, preview)
	if e.Member.Len = size; d.previews != nil {
		d.keepPreview(memberPart, &e.Member, preview)
	}
	return e
}
