package search

import "math"

// signal is one kind of evidence that a file, or a block in one, answers the question.
type signal int

// The signals. Each has a value of about 0 to 1, and is explained in weightTable.
const (
	body signal = iota
	coverage
	fileName
	wholeName
	folders
	nearTop
	spelledPath
	spelledModule
	frame
	quotedMessage
	quotedText
	mentioned
	defined
	soleDefiner
	names
	docs
	passage
	phrases
	bestBlock
	imported
	called

	blockText
	blockCode
	blockName
	blockContainer
	blockDefined
	blockMentioned
	blockPointedAt
	blockQuotes
	blockPhrases
	blockCalled
	blockSize

	signalCount
)

// signals holds a value, or a weight, for each signal.
type signals [signalCount]float64

// weight is what a signal counts in a short question, and in a report. A short question
// says what a file is about, and means a path that it gives. A report mentions many
// places in passing, and shares its wording with the few lines that are at fault.
type weight struct{ short, report float64 }

// weightTable has all the weights. Each signal has a case in signals_test.go that is
// ranked wrongly without it.
func weightTable() [signalCount]weight {
	return [signalCount]weight{
		// The question's words, in a file.
		body:     {2.0, 2.0}, // BM25 of its whole text
		coverage: {1.5, 1.5}, // how many of them it has at all
		passage:  {1.0, 2.5}, // BM25 of its best few lines
		phrases:  {1.0, 2.0}, // neighbours in the question are neighbours in it
		names:    {2.5, 1.5}, // BM25 of the names that it defines
		docs:     {1.0, 0.5}, // BM25 of its doc comments

		// The question's words, in a file's path.
		fileName:  {1.0, 1.0}, // how much of the question is in its name
		wholeName: {3.0, 2.0}, // how much of its name is in the question
		folders:   {3.0, 3.0}, // how much more of the question is in its folders
		nearTop:   {1.0, 0.5}, // few folders lie above it

		// What the question spells out.
		spelledPath:   {12.0, 3.0}, // its path
		spelledModule: {0.5, 0.5},  // its module, as in shop.cart
		frame:         {4.0, 1.0},  // a frame of a stack trace in it; the innermost counts most
		quotedMessage: {3.0, 1.5},  // words in a row from an error message or a quotation
		quotedText:    {1.5, 1.5},  // any other words in a row, such as pasted code
		mentioned:     {1.0, 2.0},  // identifiers that it has and few others do
		defined:       {2.5, 2.0},  // the weightiest identifier that it defines
		soleDefiner:   {1.0, 1.5},  // identifiers that it defines and few others do

		// What other evidence says about a file.
		bestBlock: {3.0, 3.0}, // the score of its best block
		imported:  {0.5, 0.5}, // the best files name its module
		called:    {1.0, 1.0}, // the best blocks use what it defines

		// A block, among those of its file.
		blockText:      {2.5, 2.5},  // BM25 of its text
		blockCode:      {3.0, 3.0},  // the same without comments and strings, which often only show how it is used
		blockName:      {2.0, 2.0},  // the question has the words of its name
		blockContainer: {2.0, 2.0},  // the question has the words of its type's name
		blockDefined:   {2.0, 2.0},  // the question spells out its name
		blockMentioned: {2.0, 2.0},  // it uses identifiers of the question
		blockPointedAt: {12.0, 3.0}, // a frame or a line number points at it
		blockQuotes:    {1.5, 1.5},  // it has words in a row from the question
		blockPhrases:   {1.5, 1.5},  // neighbours in the question are neighbours in it
		blockCalled:    {1.5, 1.5},  // the best blocks use it
		blockSize:      {3.5, 3.5},  // more happens in a long function than in a wrapper
	}
}

func weightsFor(q query) (weights signals) {
	for i, w := range weightTable() {
		weights[i] = w.short
		if q.isReport {
			weights[i] = w.report
		}
	}
	if q.bare { // whoever asks for a name alone wants its definition
		const decisive = 4
		weights[defined] *= decisive
		weights[blockDefined] *= decisive
	}
	return weights
}

// score adds up the evidence. With the square root, several kinds of evidence
// count for more than much of one kind.
func (s *searcher) score(evidence *signals) (score float64) {
	for i, value := range evidence {
		if value > 0 {
			score += s.weights[i] * math.Sqrt(value)
		}
	}
	return score
}
