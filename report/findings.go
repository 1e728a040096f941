package report

func (v scanView) addFindings(doc *Document) {}
