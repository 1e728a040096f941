package rdbparse

import "github.com/rdbcost/rdbcost/keyspace"

// maxTemplateFields bounds the field names of all templates together, which stay in memory.
const maxTemplateFields = 1 << 22

// templateField is a field name that hashes share.
type templateField struct {
	text    keyspace.Text
	preview []byte
}

// template reads a definition: <id> <fields> { <field> }.
func (d *decoder) template() {
	g := d.grammar
	id, count := d.length(), d.count()
	if g.templateFields += count + 1; g.templateFields > maxTemplateFields {
		d.failf("hash templates are beyond the limit of %d fields", maxTemplateFields)
	}
	var fields []templateField
	for ; count > 0 && d.err == nil; count-- {
		var field templateField
		d.previewedPart(memberPart, &field.text)
		field.preview = append(field.preview, d.preview[memberPart]...)
		fields = append(fields, field)
	}
	g.templates[id] = fields
}

func (d *decoder) fieldsOf(template uint64) []templateField {
	fields, defined := d.grammar.templates[template]
	if !defined {
		d.failf("hash template %d is not defined", template)
	}
	return fields
}

// templateArray reads <template id> { <value> }, with one value for each of the template's fields.
func (d *decoder) templateArray(*layout) {
	fields := d.fieldsOf(d.length())
	d.begin(int64(len(fields)))
	for i := 0; i < len(fields) && d.err == nil; i++ {
		d.part(valuePart, &d.templateElement(&fields[i]).Value)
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
	for i := 0; i < len(fields) && p.err == nil; i++ {
		e := d.templateElement(&fields[i])
		if text := p.next(&e.Value); d.previews != nil {
			d.keepPreview(valuePart, &e.Value, text)
		}
		if p.err == nil {
			d.emit()
		}
	}
	d.close()
}

func (d *decoder) templateElement(field *templateField) *keyspace.Element {
	e := d.element()
	if e.Member = field.text; d.previews != nil {
		d.keepPreview(memberPart, &field.text, field.preview)
	}
	return e
}
