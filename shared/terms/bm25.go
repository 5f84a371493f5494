package terms

import "math"

// The usual constants of BM25.
const (
	saturation    = 1.2  // k1: how soon repeats of a term stop counting
	lengthPenalty = 0.75 // b: how much a long document is discounted
)

// IDF is the weight of a term that occurs in matching of total documents.
// It is above zero, even for a term that every document has.
func IDF(matching, total int) float64 {
	return math.Log(1 + (float64(total-matching)+0.5)/(float64(matching)+0.5))
}

// BM25 is what one term adds to the score of a document that holds it count
// times. Lengths are in any one unit. A document's score is the sum over the
// terms of the query.
func BM25(idf, count, length, averageLength float64) float64 {
	if count <= 0 || averageLength <= 0 {
		return 0
	}
	norm := 1 - lengthPenalty + lengthPenalty*length/averageLength
	return idf * count * (saturation + 1) / (count + saturation*norm)
}
