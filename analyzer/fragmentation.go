package analyzer

// Fragmentation is where memory goes between the data and the operating system.
type Fragmentation struct{}

func (s *summary) fragmentation(r *Result) Fragmentation { return Fragmentation{} }
