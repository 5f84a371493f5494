package logline

import "strings"

// role is what a word can tell about its line.
type role uint16

const (
	label     role = 1 << iota // announces an error when set off: "ERROR", "error:"
	grave                      // announces the worst kind of error
	trouble                    // troubling in running text
	complains                  // seldom harmless, wherever it stands
	warns
	informs // a log level below warning
	passes
	counted // follows or precedes a number in a tally
	compares
	excuses // says that the trouble was got over
	busy    // starts a line of progress
)

// vocabulary lists, by role, words in lower case. An underscore joins two
// words that must follow each other.
var vocabulary = []struct {
	role  role
	words string
}{
	{label, `error errors err fail failed failure failures failing fails exception severe errored
		fehler erreur erro errore ошибка 오류 에러 실패 错误 失败 錯誤 エラー 失敗`},
	{grave | label, `fatal panic critical crit emerg`},
	{trouble, `invalid missing unexpected unexpectedly unknown undefined unresolved unsupported unrecognized illegal
		cannot can_t unable timeout mismatch mismatched conflict conflicts conflicting broken bad wrong incorrect
		rejected forbidden unauthorized unreachable unavailable exceeded exceeds violation violations corrupt
		corrupted crash differ differs different outdated insufficient incompatible duplicate malformed expired
		abort aborting terminated canceled cancelled interrupted problem problems offenses vulnerabilities leak
		leaked dead stale unmet assert must should_be does_not did_not is_not are_not was_not doesn_t didn_t
		isn_t too_many too_long too_large not_match not_allowed not_supported not_installed not_formatted
		no_matching please_run would_reformat not_met 불일치 없습니다`},
	{complains, `could_not couldn_t unable_to failed_to failed_with not_found no_such denied refused timed_out
		segfault segmentation_fault core_dumped aborted killed crashed panicked deadlock traceback assertion
		uncaught unhandled unsuccessfully no_space of_memory oomkilled syntax_error not_ok non_zero
		sigsegv sigabrt sigkill sigbus enoent eacces econnrefused etimedout eaddrinuse caused_by
		cannot_find cannot_open cannot_read not_exist not_defined bad_gateway undefined_reference`},
	{warns, `warning warn deprecated deprecation notice wrn 경고 警告`},
	{informs, `info debug trace verbose dbg inf 정보`},
	{passes, `pass passed ok skip skipped xfail xpass success pending`},
	{counted, `passed failed passing failing pass fail tests test examples example failures failure errors error
		warnings warning problems problem specs spec assertions runs offenses offense issues issue skipped
		total aborted scenarios succeeded successful checks pending`},
	{compares, `expected expect expecting actual received got want wanted but_was left right obtained`},
	{excuses, `retrying ignored ignoring continuing recovered simulated harmless non_fatal will_retry falling_back`},
	{busy, `compiling downloading downloaded download installing installed fetching fetched collecting unpacking
		extracting building linking checking resolving receiving updating using preparing selecting setting
		processing copying creating generating cloning pulling pushing uploading auto requirement adding
		removing get hit ign remote progress scanning entering leaving running starting start restored
		reading writing loading finished built added saving waiting verifying counting compressing`},
}

func loadVocabulary() map[string]role {
	roles := make(map[string]role, 400)
	for _, group := range vocabulary {
		for word := range strings.FieldsSeq(group.words) {
			roles[word] |= group.role
			if first, _, ok := strings.Cut(word, "_"); ok {
				roles[first] |= leads
			}
		}
	}
	return roles
}

// leads marks the first word of a pair.
const leads role = 1 << 15
