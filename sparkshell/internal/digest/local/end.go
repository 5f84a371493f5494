package local

import (
	"slices"

	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/format"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/weight"
)

const endCaption = "output ends:"

// End returns the last few lines of a log that are in no known report.
func End(log *logline.Log, known *format.Reading, count int) evidence.Finding {
	f := evidence.Finding{Section: evidence.Summary, Caption: endCaption, Passage: true}
	for i := len(log.Lines) - 1; i >= 0 && len(f.Quotes) < count; i-- {
		if !isFiller(&log.Lines[i]) && !known.Taken[i] {
			f.Quotes = append(f.Quotes, evidence.QuoteLine(log, i, weight.PassedEnd/float32(1+len(f.Quotes))))
		}
	}
	slices.Reverse(f.Quotes)
	return f
}

func isFiller(l *logline.Line) bool {
	return l.Kind == logline.Blank || l.Kind == logline.Rule || l.Kind == logline.Advice
}

// weighEnd weighs the last lines of a run, where most programs say why they
// stopped. They count for more if nothing else explains the failure.
func (r *reader) weighEnd(explained bool) {
	worth, decay := float32(weight.UnexplainedEnd), float32(weight.UnexplainedEndFactor)
	if explained {
		worth, decay = weight.ExplainedEnd, weight.ExplainedEndFactor
	}
	passed := 0
	for i := len(r.Lines) - 1; i >= 0 && worth > r.floor; i-- {
		l := &r.Lines[i]
		if isFiller(l) || r.Known.Harmless[i] {
			continue
		}
		if r.Known.Taken[i] && explained {
			break
		}
		if belongsToEnd(l, passed, explained) {
			r.Raise(i, worth, evidence.Summary)
		} else if r.floor == weight.LocalFloor {
			worth *= weight.DullEndFactor
		}
		passed++
		worth *= decay
	}
}

// belongsToEnd reports whether a line that is followed by so many others is worth quoting.
func belongsToEnd(l *logline.Line, followers int, explained bool) bool {
	const leastLines = 5
	isNews := !l.Crowded && l.Telling() >= weight.LocalFloor && l.Kind != logline.Totals
	// The very last line may name what was running when the command was stopped.
	isLast := followers == 0 && (l.Kind == logline.Plain || l.Kind == logline.Progress || l.AnnouncesTest())
	isClue := followers < leastLines || (!l.Crowded && !l.Routine())
	return isNews || isLast || (!explained && isClue)
}
