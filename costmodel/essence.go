package costmodel

// Essence returns the spec without the amount of maxmemory, which changes no price.
func (s Spec) Essence() Spec {
	s.Settings = pricingSettings(s.Settings)
	return s
}
