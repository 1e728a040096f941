package families

import "bytes"

// The functions here recognise identifiers that contain punctuation, and so
// span several words. Each returns the identifier's length, or 0.

// uuidLength matches 8-4-4-4-12 hex digits, whose groups may look like words.
func uuidLength(text []byte) int {
	const length = 36
	if len(text) < length || text[8] != '-' || text[13] != '-' || text[18] != '-' || text[23] != '-' {
		return 0
	}
	if end, _ := span(text, 24, wordChar); end != length {
		return 0
	}
	return length
}

// addressLength matches an IPv6 or MAC address: short hex groups between
// colons, at least six of them unless "::" stands for some.
func addressLength(text []byte) int {
	groups, length, shortened := 0, 0, false
	for at := 0; groups < 8; at++ {
		end, seen := span(text, at, wordChar)
		if end-at > 4 || !seen.only(hexDigit) || end == at && shortened {
			break
		}
		if end == at {
			shortened = true
		} else {
			groups, length = groups+1, end
		}
		if at = end; at == len(text) || text[at] != ':' {
			break
		}
	}
	if groups >= 6 || groups >= 2 && bytes.Contains(text[:length], []byte("::")) {
		return length
	}
	return 0
}

// clockLength matches the ":MM" or ":MM:SS" and zone that follow the hour of a timestamp.
func clockLength(text []byte) (length int) {
	for range 2 {
		if length == len(text) || text[length] != ':' {
			break
		}
		end, seen := span(text, length+1, hexDigit)
		if end != length+len(":MM") || seen != digit {
			break
		}
		length = end
	}
	if length > 0 && length < len(text) && text[length] == 'Z' {
		length++
	}
	return length
}

// domainLength matches what follows the @ of an e-mail address: a host name with a dot.
func domainLength(text []byte) int {
	length := 0
	for length < len(text) && (charsOf[text[length]].has(wordChar) || text[length] == '.' || text[length] == '-') {
		length++
	}
	if bytes.IndexByte(text[:length], '.') <= 0 {
		return 0
	}
	return length
}
