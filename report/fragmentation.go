package report

func (v scanView) addFragmentation(doc *Document) {}
