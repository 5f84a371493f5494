// Package weight is the one table of the numbers that decide what a digest quotes.
//
// A line's worth runs from 0 to 1, and the worthiest lines that fit are quoted.
// A name says what its number is: a worth, unless it ends in Factor (multiplies a
// worth), Rate (see Decay), Curve (see Curve) or Floor (the least worth that is quoted).
// After a change, run "go test ./internal/digest -run Golden -update" and read the diff.
package weight

// Decay is 1 for the first of several things, and falls towards 0 for the nth.
func Decay(rate, n float32) float32 { return 1 / (1 + rate*n) }

// Curve falls from 1 towards its floor, at first by its rate for each step.
type Curve struct{ rate, floor float32 }

// At returns the curve's value after n steps.
func (c Curve) At(n int) float32 { return c.floor + (1-c.floor)/(1+c.rate*float32(n)/(1-c.floor)) }

// Landmarks on the scale of worth.
const (
	Full      = 1    // the line that names a failure
	Essential = 0.3  // from here on a line is evidence, and its absence is marked
	Spare     = 0.14 // says nothing new: a repeat, or a mention of a test whose details are quoted
)

// Alarm: how much a line's wording says that something failed.
const (
	Faint     = 0.35 // a troubling word in running text, which often means nothing
	Exception = 0.5  // an exception's name with no message
	Clear     = 0.6  // wording that is seldom harmless
	Complaint = 0.7  // "could not", "3 failed", a bad exit status
	Loud      = 0.85 // the line labels itself as an error or a failure
	Grave     = 1    // "FATAL", "panic:"

	FurtherWord     = 0.08 // added for each further troubling word
	UnderInfoFactor = 0.5  // the line's log level is harmless
	ExcusedFactor   = 0.5  // the line says "retrying" or "ignored"
)

// Oddness: how much a line's words differ from those around it.
const (
	RareWordsForHalf       = 2   // so many rare words make a line half novel
	NeighbourNoveltyFactor = 1.5 // a line has to be this much more novel than its neighbours
)

// Telling: how much a line of a failure's report explains, by its kind.
const (
	TellingRoutine  = 0.05 // a divider, a passed test, progress
	TellingStock    = 0.12 // a stock hint, a library's frame, surrounding source
	TellingLittle   = 0.2  // below this a reader skips the line
	TellingAside    = 0.4  // a warning or an echoed command
	TellingText     = 0.6  // plain text, or the line of source at fault
	TellingMuch     = 0.7  // above this a line says where or what
	TellingPlace    = 0.8  // a frame in the project, a place, a troubling word
	TellingDecisive = 0.92 // an expected or actual value, or a clear alarm
)

// The lines of one report in a known format.
const (
	CompletesHead  = 0.95 // the message under a heading that has only a place or a title
	FailedCall     = 0.6  // pytest's "> statement"
	ComparedValue  = 0.6  // a line under "expected:" or "actual:"
	CapturedFactor = 0.6  // what the test printed, beside what the runner says

	JobLibraryFrame = 0.45      // a CI job cannot be run again to see the whole trace
	JobBlockLine    = 0.36      // whole blocks read better than scraps, and a job may fill the budget
	JobEcho         = 2 * Spare // yet another error in the same words
)

// Each kind of line fades as it repeats in a report, so that a long trace or log
// cannot crowd out the cause at its end.
var (
	CallCurve         = Curve{0.3, 0.1}
	LibraryFrameCurve = Curve{0.3, 0.1}
	FrameCurve        = Curve{0.12, 0.05}
	TellingCurve      = Curve{0.03, 0.2}
	TellingAlikeCurve = Curve{0.15, 0.1}
	PlainCurve        = Curve{0.06, 0.05}
	PlainAlikeCurve   = Curve{0.3, 0.05}
	ValueCurve        = Curve{0.3, 0.05}
	JobBlockCurve     = Curve{0.03, 0.1}
)

// Reports among each other.
var (
	LaterReportCurve = Curve{0.03, 0.55} // the first failure tends to be the cause
	AlikeReportCurve = Curve{0.35, 0.1}  // differs from an earlier one only in its values
)

// Reports among each other, and by where they stand.
const (
	StrayTracebackFactor = 0.5  // tests that pass print tracebacks too
	JobMentionFactor     = 0.85 // a runner's closing list has the fullest test ids
	ReportFocusShare     = 0.6  // the part of a report's worth that depends on its position
	ReportTitleFactor    = 0.8  // the line above a report that names its test
)

// Anchors: lines outside any known format that seem to report a failure.
const (
	AnchorFloor       = 0.3
	RedBonus          = 0.4 // added for red text
	FewAlikeRate      = 0.2 // a few alike failures are each worth showing
	ManyAlikeRate     = 0.9 // of many, the first ones stand for all
	ChronicFactor     = 0.4 // recurs throughout the log, so it is background
	AnchorTitleFactor = 0.7 // the line above an anchor that names its test
	LendingFloor      = 0.08
)

// What is left of an anchor's weight after each line on the way from it.
const (
	UpwardStartFactor = 0.75
	UpwardFactor      = 0.8
	DownwardFactor    = 0.9
	NestedFactor      = 0.97 // indented under the anchor
	NestedListFactor  = 0.85
	BlankFactor       = 0.85
	LentFrameRate     = 0.2
)

// Focus: the weight of a line by its distance from the end of what failed.
const (
	HalfwayLines  = 80  // at this distance nearness counts half
	SkippedStride = 0.2 // what a line that a reader would skip adds to a distance
)

// The output of a local command.
const (
	LocalFloor         = 0.16
	LocalFarFocus      = 0.8  // far from the end
	BesideReportFloor  = 0.65 // beside a known report, only a plain statement of another failure counts
	BesideReportFactor = 0.7
	RareStderr         = 0.4 // the least for a line on stderr, if few are
	RareStderrBonus    = 0.1
	OddFloor           = 0.3
	OddFactor          = 0.65
	OddBonus           = 0.05

	UnexplainedEnd       = 0.9 // the last line, if nothing else says why the run failed
	UnexplainedEndFactor = 0.93
	ExplainedEnd         = 0.5
	ExplainedEndFactor   = 0.85
	DullEndFactor        = 0.7 // passing over a line that says nothing new
	PassedEnd            = 0.9 // the last line of a run that passed and gave no totals

	WarningAsOnlyClue    = 0.7
	WarningOfPassedRun   = 0.5
	WarningBesideFailure = 0.2
	LaterWarningRate     = 0.08
)

// Output that reports no failure.
const (
	Denial      = 0.95 // a sandbox may have refused something
	ReportTotal = 0.9  // the heading or the total of a coverage table
	FileList    = 0.8
	PrintedOdd  = 0.7 // one of the few most unusual lines
	ReportRow   = 0.5 // a row of coverage, or a timing
	Printed     = 0.25
	OwnOutput   = 0.2 // the least for what a failed test printed
	CoveredRow  = 0.1 // a file with nothing uncovered

	OddInListFloor      = 0.6 // the oddness that sets a line apart from a list of its layout
	PrintedAlikeRate    = 0.2
	PrintedInListFactor = 0.5
	PrintedOddBonus     = 1 // the most by which odd or alarming words add to a line's worth, as a part of it
)

// The part of the budget that the names of failures may take from their details.
const (
	LocalNameShare = 0.6
	JobNameShare   = 0.1 // the details cannot be had by running one test again
)

// FillingFloor is the floor of a digest that uses its whole budget for context.
const FillingFloor = 0.02

// The log of a CI job: focus, and lines outside the failed steps.
const (
	BeforeFailureFocus = 0.24
	AfterFailureFocus  = 0.1
	FarInStepFocus     = 0.45
	LaterStepFocus     = 0.7 // the least for a later step, which often fails only because an earlier one did
	AsideFloor         = 0.08
	ReportedAsideFloor = 0.19 // the same, if the failed steps hold a known report

	// A long list of errors counts as standing where it ends, and is read from its start.
	ListEndFactor  = 0.7
	ListStartBonus = 0.4
	ListRate       = 0.1
)

// The log of a CI job: anchors and their neighbours.
const (
	AlsoInPassedStepFactor = 0.7
	LoggedErrorFactor      = 0.5  // tests that pass log errors too
	LoggedErrorRate        = 0.02 // and the more there are, the less each means
	BeforeReportFactor     = 0.6
	InsideReportFactor     = 0.6 // the format reader has weighed the block already
	BackgroundFactor       = 0.6 // passing over a line of the ordinary stream
	JobLentFactor          = 0.9
	JobEchoRate            = 0.25
	ProgressShare          = 0.1  // the part of a neighbour's weight that a row of progress takes on
	LeastShare             = 0.25 // any other line takes on this, plus how telling it is

	WarningAsErrorFactor = 0.55 // the step has no other report, so it may treat warnings as errors
	JobWarningFactor     = 0.35
)

// The log of a CI job: the frame of a failed step, and the lines that lead up to its end.
const (
	JobName     = 0.6
	StepCommand = 0.6
	StepVerdict = 0.95

	LeadUp              = 0.7
	LeadUpRate          = 1.0 / 14
	LeadUpAlikeRate     = 0.1
	LeadUpListRate      = 0.08 // the end of a long list stands for the rest
	LeadUpStride        = 0.5  // the least that a line adds to the distance, as any list may be the complaint
	StepSetupFactor     = 0.1  // the shell and the variables
	LeadUpRoutineFactor = 1.0 / 30
	PassedNamesFactor   = 0.25 // a list beside a known report is most likely of tests that passed
	FailedTotals        = 0.5  // the least for a count of failures; its focus makes up the rest

	Margin     = 0.36 // just outside a known report: its heading or its last words
	MarginRate = 0.2

	LoneScrapFactor = 0.5
	GapFactor       = 0.7 // a line between two worthy ones
	GapCeiling      = 0.9 * Essential
	UncutFloor      = 0.55 // a long line this worthy is quoted whole
)

// Output that is itself the answer. The first groups' lines and the later groups'
// names take turns, so that the excerpt shows both what and where.
const (
	Complaints    = 2 // its stderr comes before any of it
	GroupNameRate = 0.05

	Sample          = 0.9
	SampleGroupRate = 0.25
	SampleLineRate  = 0.5

	Change          = 0.5
	ChangeGroupRate = 0.5
	ChangeLineRate  = 0.025

	TextEnd     = 0.25
	TextEndRate = 8 // the start of a text gets this many lines for each one of its end
)

// Fitting quotes to the budget.
const (
	UsualLength = 120 // a longer line is handicapped by the fourth root of its length
	RecurRate   = 2   // a line that a worthier one has word for word
)

// Stretches of an output that is too large to keep whole.
const (
	NewWording        = 0.5 // a line in new words, with no sign of trouble
	RareSigns         = 4   // a new mix of signs of trouble stands out even where every line is worded anew
	RareSignsDamping  = 3
	NextStretchFactor = 0.8 // a failure keeps its context
)
