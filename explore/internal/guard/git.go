package guard

import (
	"slices"
)

// The flags that log, show and diff share.
const (
	diffSwitches = `-a -b -p -R -s -u -W -w -z --check --compact-summary --find-copies-harder --full-index
		--function-context --histogram --ignore-all-space --ignore-blank-lines --ignore-space-change --minimal
		--name-only --name-status --no-color --no-ext-diff --no-patch --no-prefix --no-renames --no-textconv --numstat
		--patch --patience --pickaxe-regex --quiet --raw --shortstat --summary`
	diffValued   = `-G -S --diff-filter`
	diffOptional = `-C -M -U --abbrev --color --dirstat --find-renames --relative --stat --unified --word-diff`
)

// IsGitQuery reports whether git's subcommand is one that has read-only forms.
func IsGitQuery(subcommand string) bool {
	_, known := gitSyntax(subcommand)
	return known
}

func gitSyntax(subcommand string) (syntax, bool) {
	noDrivers := []string{"--no-ext-diff", "--no-textconv"}
	// To look into a submodule's files, git would start again under that one's configuration.
	const onlyCommitsOfSubmodules = "--ignore-submodules=dirty"
	switch subcommand {
	case "log", "show":
		return syntax{
			switches: diffSwitches + ` -E -F -g -i -m --abbrev-commit --all --all-match --ancestry-path --cherry-pick
				--date-order --first-parent --follow --full-history --graph --invert-grep --left-right --merges
				--no-decorate --no-merges --oneline --parents --regexp-ignore-case --reverse --simplify-by-decoration
				--source --topo-order`,
			valued:   diffValued + ` -L -n --after --author --before --committer --date --grep --max-count --since --skip --until`,
			optional: diffOptional + ` --branches --decorate --format --pretty --remotes --tags`,
			number:   "-n", always: noDrivers,
		}, true
	case "diff":
		return syntax{
			switches: diffSwitches + ` --cached --exit-code --merge-base --staged`,
			valued:   diffValued, optional: diffOptional, always: append(noDrivers, onlyCommitsOfSubmodules),
		}, true
	case "status":
		return syntax{
			switches: `-b -s -z --ahead-behind --branch --long --no-renames --short --show-stash`,
			optional: `-u --ignored --porcelain --untracked-files`, always: []string{onlyCommitsOfSubmodules},
		}, true
	case "branch":
		return syntax{
			switches: `-a -i -l -r -v --all --list --no-color --remotes --show-current --verbose`,
			valued:   `--format --points-at --sort`,
			optional: `--color --contains --merged --no-contains --no-merged`,
		}, true
	case "rev-parse":
		return syntax{
			switches: `-q --absolute-git-dir --all --git-common-dir --git-dir --is-bare-repository --is-inside-work-tree
				--is-shallow-repository --quiet --show-cdup --show-prefix --show-toplevel --symbolic --symbolic-full-name --verify`,
			optional: `--abbrev-ref --branches --remotes --short --tags`,
		}, true
	}
	return syntax{}, false
}

// CheckGit checks "git SUBCOMMAND ...", and returns the words to run in its place.
func (g *Guard) CheckGit(words []string) ([]string, error) {
	if len(words) < 2 || !IsGitQuery(words[1]) {
		return nil, refuse("only git log, diff, status, show, branch and rev-parse are allowed")
	}
	s, _ := gitSyntax(words[1])
	args, err := s.parse("git "+words[1], words[2:])
	if err != nil {
		return nil, err
	}
	if words[1] == "branch" && !onlyListsBranches(args) {
		return nil, refuse("git branch NAME creates a branch; use git branch --list PATTERN")
	}
	// Git decides by itself which operands are paths, and diff reads any file that it is given.
	for _, operand := range args.operands {
		if err := g.checkPath(operand); err != nil {
			return nil, err
		}
	}
	if args.dashesAt >= 0 {
		args.operands = slices.Insert(args.operands, args.dashesAt, "--")
	}
	return slices.Concat(words[:2], s.always, gitFlagWords(words[1], args), args.operands), nil
}

// gitFlagWords puts last the filters of git branch that take the next word as their commit.
func gitFlagWords(subcommand string, args arguments) []string {
	if subcommand != "branch" {
		return args.flagWords()
	}
	words := args.flagWords()
	if i := slices.IndexFunc(words, isBranchFilter); i >= 0 {
		words = slices.Concat(words[:i], words[i+1:], words[i:i+1])
	}
	return words
}

func isBranchFilter(name string) bool {
	return listed("--contains --merged --no-contains --no-merged", name)
}

// onlyListsBranches holds unless git would take an operand for the name of a new branch.
func onlyListsBranches(args arguments) bool {
	filtered := slices.ContainsFunc(args.flags, func(f flag) bool { return isBranchFilter(f.name) })
	return len(args.operands) == 0 || filtered || args.has("-l", "--list")
}
