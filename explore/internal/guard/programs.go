package guard

// syntax says which flags a program may be given, and which of its arguments are paths.
//
// Flags are listed with spaces between them. A flag that is not listed is refused.
type syntax struct {
	switches string // take no value
	valued   string // take a value that is not a path
	optional string // take a value only if it is attached
	pathed   string // take the path of a file
	number   string // the flag that a bare number such as -20 stands for

	operands  operands
	needsPath bool     // would read standard input without one
	silent    bool     // would not say that a path is missing
	always    []string // put before the caller's flags

	// For a version of the program that is not GNU's.
	missing   string            // the flags that it lacks
	respelled map[string]string // its name for a flag
}

// operands is what a program makes of the arguments that are not flags.
type operands int

const (
	paths            operands = iota
	patternThenPaths          // unless a flag gives the pattern
	plainText
	findExpression
)

// programNames lists what a model may run, most useful first.
func programNames() []string {
	return []string{"rg", "grep", "ls", "find", "wc", "cat", "head", "tail", "pwd", "printf"}
}

func syntaxOf(program string) (syntax, bool) {
	switch program {
	case "rg":
		return syntax{
			switches: `-a -b -c -F -H -I -i -l -N -n -o -P -q -S -s -U -u -v -w -x -0 -.
				--byte-offset --case-sensitive --column --count --count-matches --crlf --files --files-with-matches
				--files-without-match --fixed-strings --glob-case-insensitive --heading --hidden --ignore-case
				--invert-match --json --line-number --line-regexp --max-columns-preview --multiline --multiline-dotall
				--no-config --no-filename --no-heading --no-ignore --no-ignore-vcs --no-line-number --no-messages --null
				--only-matching --pcre2 --quiet --smart-case --stats --text --trim --type-list --vimgrep
				--with-filename --word-regexp`,
			valued: `-A -B -C -e -g -M -m -r -T -t --after-context --before-context --color --context --glob --iglob
				--max-columns --max-count --max-depth --max-filesize --regexp --replace --sort --sortr --type --type-not`,
			pathed:   `-f --file --ignore-file`,
			operands: patternThenPaths,
			// A complaint about an ignore file quotes it, and that file may be a link.
			// Only --no-messages also silences those about the folders above a path.
			always: []string{"--no-config", "--no-messages"}, silent: true,
		}, true
	case "grep":
		return syntax{
			switches: `-a -b -c -E -F -G -H -h -I -i -L -l -n -o -P -q -r -s -v -w -x --basic-regexp --byte-offset --count
				--extended-regexp --files-with-matches --files-without-match --fixed-strings --ignore-case --invert-match
				--line-number --line-regexp --no-filename --no-messages --only-matching --perl-regexp --quiet --recursive
				--text --with-filename --word-regexp`,
			valued: `-A -B -C -e -m --after-context --before-context --binary-files --context --exclude --exclude-dir
				--include --max-count --regexp`,
			optional: `--color`, pathed: `-f --file --exclude-from`, number: "-C",
			operands: patternThenPaths, needsPath: true,
		}, true
	case "ls":
		return syntax{
			switches: `-1 -A -a -d -F -h -i -l -n -p -R -r -S -s -t --all --almost-all --classify --directory
				--group-directories-first --human-readable --recursive --reverse`,
			valued: `--ignore --sort --time-style`, optional: `--color`,
		}, true
	case "find":
		return syntax{
			switches: `( ) ! -a -and -depth -empty -executable -false -ls -not -o -or -print -print0 -prune -quit -true -xdev`,
			valued: `-iname -ipath -iregex -iwholename -lname -maxdepth -mindepth -mmin -mtime -name -newermt -path -perm
				-printf -regex -regextype -size -type -wholename`,
			pathed: `-newer`, operands: findExpression,
		}, true
	case "wc":
		return syntax{switches: `-c -L -l -m -w --bytes --chars --lines --max-line-length --words`, needsPath: true}, true
	case "cat":
		return syntax{switches: `-A -b -E -e -n -s -T -t -v --number --number-nonblank --squeeze-blank`, needsPath: true}, true
	case "head", "tail":
		return syntax{switches: `-q -v --quiet --verbose`, valued: `-c -n --bytes --lines`, number: "-n", needsPath: true}, true
	case "pwd":
		return syntax{switches: `-L -P`, operands: plainText}, true
	case "printf":
		return syntax{operands: plainText}, true
	}
	return syntax{}, false
}

// insteadOf says what to do in place of a flag that is refused.
func insteadOf(program, flag string) string {
	switch program + " " + flag {
	case "grep -R", "grep --dereference-recursive":
		return "it follows symbolic links; use -r"
	case "rg -L", "rg --follow", "ls -L", "ls -H", "ls --dereference", "find -L", "find -H", "find -follow":
		return "it follows symbolic links; leave it out"
	case "tail -f", "tail -F", "tail --follow", "tail --retry":
		return "it never ends; use tail -n COUNT FILE"
	case "rg --pre", "rg -z", "rg --search-zip", "rg --hostname-bin":
		return "it runs another program; search the files as they are"
	case "find -exec", "find -execdir", "find -ok", "find -okdir":
		return "it runs another program; list the files, then read them with a second command"
	case "find -delete", "find -fprint", "find -fprint0", "find -fprintf", "find -fls":
		return "it writes; use -print"
	}
	return ""
}
