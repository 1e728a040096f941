package report

func (v scanView) addFleet(doc *Document) {}
