package families

// token is a word or a variable part of a name, with the byte that ends it.
type token struct {
	start, end int
	sep        Separator
	variable   bool
	// ahead is the distance to the next variable token, or 0 if there is none.
	ahead uint8
}

const (
	maxTokens = 24
	maxAhead  = 3
)

// lexer cuts a name into tokens. It keeps nothing from one name to the next,
// which is what makes families independent of key order.
//
//	user:1042:event_2024-01-02  →  user:  *:  event_  *
type lexer struct {
	name   []byte
	tokens []token
	// hexIDs would be read alike with any other hex digits in them.
	hexIDs []extent
}

type extent struct{ start, end int }

func (l *lexer) word(t *token) []byte { return l.name[t.start:t.end] }

func (l *lexer) split(name []byte) []token {
	l.name, l.tokens, l.hexIDs = name, l.tokens[:0], l.hexIDs[:0]
	for at := 0; at <= len(name); {
		at = l.next(at)
	}
	ahead := uint8(0)
	for i := len(l.tokens) - 1; i >= 0; i-- {
		if t := &l.tokens[i]; t.variable {
			ahead = 1
		} else if t.ahead = ahead; ahead != 0 && ahead < maxAhead {
			ahead++
		}
	}
	return l.tokens
}

// next reads the word at start and returns where the following one starts.
func (l *lexer) next(start int) int {
	name := l.name
	end, seen := span(name, start, wordChar)
	if len(l.tokens) >= maxTokens {
		return l.addVariable(start, len(name))
	}
	if end < len(name) {
		if length := l.identifierLength(start, end, seen); length > 0 {
			return l.addVariable(start, start+length)
		}
		if name[end] == '@' {
			if length := domainLength(name[end+1:]); length > 0 {
				return l.addVariable(l.dropMailbox(start), end+1+length)
			}
		}
		if charsOf[name[end]] == control {
			return l.addBinary(start, end)
		}
	}
	switch formOf(name[start:end], seen) {
	case number:
		l.noteHexID(start, end)
		return l.addVariable(start, end)
	case random:
		return l.addVariable(l.dropFragments(start), l.skipFragments(end, seen))
	case numbered:
		return l.addNumbered(start, end)
	case rawBytes:
		return l.addBinary(start, start)
	default:
		return l.add(start, end, false)
	}
}

// identifierLength recognises an identifier that only begins with the word at start.
func (l *lexer) identifierLength(start, end int, seen chars) int {
	switch length, sep := end-start, l.name[end]; {
	case sep == '-' && length == 8 && seen.only(hexDigit):
		length = uuidLength(l.name[start:])
		l.noteHexID(start, start+length)
		return length
	case sep != ':':
	case (length == 2 || length == 4) && seen.only(hexDigit):
		return addressLength(l.name[start:])
	case length == len("02T15") && l.name[start+2] == 'T' && seen == digit|upperRest:
		return length + clockLength(l.name[end:])
	}
	return 0
}

// noteHexID passes over the rest of a word that was cut at its digits, since
// other digits would have moved the cut.
func (l *lexer) noteHexID(start, end int) {
	if end-start >= shortestHexWord && (start == 0 || !charsOf[l.name[start-1]].has(wordChar)) {
		l.hexIDs = append(l.hexIDs, extent{start, end})
	}
}

func (l *lexer) add(start, end int, variable bool) (next int) {
	sep := End
	if end < len(l.name) {
		sep = Separator(l.name[end])
	}
	l.tokens = append(l.tokens, token{start: start, end: end, sep: sep, variable: variable})
	return end + 1
}

// addVariable joins variables within a segment, so that a date or an IP address is one.
func (l *lexer) addVariable(start, end int) (next int) {
	if last := l.lastInSegment(); last != nil && last.variable {
		start = l.drop()
	}
	if end < len(l.name) && charsOf[l.name[end]].has(wordChar|control) {
		end = len(l.name) // no separator follows, so nothing after it can be trusted
	}
	return l.add(start, end, true)
}

// addNumbered cuts a word at its first run of digits.
func (l *lexer) addNumbered(start, end int) (next int) {
	idStart, _ := span(l.name, start, wordChar&^digit)
	idEnd, _ := span(l.name, idStart, digit)
	if idStart > start {
		l.tokens = append(l.tokens, token{start: start, end: idStart, sep: Glue})
	}
	if idEnd == end {
		return l.addVariable(idStart, end)
	}
	l.tokens = append(l.tokens, token{start: idStart, end: idEnd, sep: Glue, variable: true})
	return idEnd
}

// addBinary ends the name: separators mean nothing among raw bytes.
func (l *lexer) addBinary(start, end int) (next int) {
	if end > start && isKnown(l.name[start:end]) {
		l.tokens = append(l.tokens, token{start: start, end: end, sep: Glue})
		return l.addVariable(end, len(l.name))
	}
	return l.addVariable(l.dropFragments(start), len(l.name))
}

// lastInSegment returns the previous token unless a divider follows it.
func (l *lexer) lastInSegment() *token {
	if n := len(l.tokens); n > 0 && !l.tokens[n-1].sep.divides() {
		return &l.tokens[n-1]
	}
	return nil
}

func (l *lexer) drop() (start int) {
	last := len(l.tokens) - 1
	start = l.tokens[last].start
	l.tokens = l.tokens[:last]
	return start
}

// dropFragments takes back the scraps before a random word: base64 and its
// kin contain punctuation.
func (l *lexer) dropFragments(start int) int {
	for last := l.lastInSegment(); last != nil && (last.variable || !isPlain(l.word(last))); last = l.lastInSegment() {
		start = l.drop()
	}
	return start
}

// skipFragments passes the scraps after a random word.
func (l *lexer) skipFragments(end int, seen chars) int {
	mayBeBase64 := seen.has(lower) && seen.has(upper)
	for end < len(l.name) && (charsOf[l.name[end]] == joiner || mayBeBase64 && l.name[end] == '/') {
		wordEnd, _ := span(l.name, end+1, wordChar)
		if word := l.name[end+1 : wordEnd]; len(word) >= 3 && isKnown(word) {
			break
		}
		end = wordEnd
	}
	return end
}

// dropMailbox takes back what precedes the @ of an e-mail address, short of
// the known words that open a name such as reset_token_ann@example.com.
func (l *lexer) dropMailbox(start int) int {
	keep := 0
	for keep < len(l.tokens) && l.tokens[keep].sep != '.' && isKnown(l.word(&l.tokens[keep])) {
		keep++
	}
	for i := range l.tokens {
		if l.tokens[i].sep.divides() {
			keep = i + 1
		}
	}
	for len(l.tokens) > keep {
		start = l.drop()
	}
	return start
}
