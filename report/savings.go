package report

func (v scanView) addSavings(doc *Document) {}
