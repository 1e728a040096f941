// Package spelling finds the word that was probably meant.
package spelling

import "slices"

// Nearest returns the known word that takes the fewest edits to reach from word.
func Nearest(word string, known []string) (nearest string, edits int) {
	word = word[:min(len(word), 64)]
	nearest = slices.MinFunc(known, func(a, b string) int { return editDistance(word, a) - editDistance(word, b) })
	return nearest, editDistance(word, nearest)
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
