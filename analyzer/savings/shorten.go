package savings

import (
	"fmt"

	"github.com/rdbcost/rdbcost/costmodel"
	"github.com/rdbcost/rdbcost/keyspace"
)

// leastCut is the fewest bytes for which it is worth making a name less clear.
const leastCut = 6

// shorten offers to put initials in place of a family's fixed text:
//
//	celery-task-meta-<id>  ->  ctm#<id>
//
// A name that stays in its size class saves nothing.
func (p *projector) shorten(f *family) {
	if !f.open || f.hasBraces() {
		return
	}
	prefix := p.namer.prefix(f.initials())
	cut := p.frameOf(f, f.allStrings()).size() - int64(len(prefix))
	if cut < leastCut {
		return
	}
	var all gain
	for i, c := range []*cohort{f.Lasting, f.Expiring} {
		if c != nil {
			all.merge(p.shortened(c, cut, i == 1))
		}
	}
	o := p.offerOf(ShorterNames, f, all, touchesLive)
	o.Recipe = f.recipe()
	o.Recipe.KeyPrefix, o.Recipe.Key = prefix, prefix+"<id>"
	o.Recipe.Before, o.Recipe.After = command("EXISTS", f.example()), command("EXISTS", prefix+f.idLike(exampleID))
	o.Summary = fmt.Sprintf("Cut %d bytes from the names of %s", cut, plural(o.Keys, "key"))
	o.Costs = []string{"Names say less, and every client, ACL and script that spells them must change."}
	if p.Server.Spec().Cluster {
		o.Costs = append(o.Costs, "Keys change slots, so move them with DUMP and RESTORE, not RENAME.")
	}
	p.propose(o)
}

func (p *projector) shortened(c *cohort, cut int64, expires bool) gain {
	s := &c.Strings
	var saved float64
	each := func(names *lengths, share float64, price func(costmodel.KeyName) int64) {
		for length, count := range names.all() {
			if cut < length && length < longName && share > 0 {
				before, after := costmodel.KeyName{Len: length, Expires: expires}, costmodel.KeyName{Len: length - cut, Expires: expires}
				saved += share * float64(count) * float64(price(before)-price(after))
			}
		}
	}
	// Only a short text can share an allocation with its name.
	each(&c.OtherNames, 1, p.quoter.Key)
	each(&s.Names, ratio(s.Keys-s.Texts.total(), s.Keys), p.quoter.Key)
	for length, count := range s.Texts.all() {
		each(&s.Names, ratio(count, s.Keys), func(name costmodel.KeyName) int64 { return p.quoter.String(name, keyspace.Text{Len: length}) })
	}
	return gain{s.Keys + c.OtherNames.total(), s.Bytes + c.OtherBytes, round(saved)}
}
