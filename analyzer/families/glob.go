package families

// Glob returns a glob that every name of the pattern matches. Other names may too.
func (p Pattern) Glob() string {
	if p.Rule != "" {
		return p.Rule
	}
	return render(partsOf(p))
}
