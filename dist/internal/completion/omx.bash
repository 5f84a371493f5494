# bash completion for omx. In ~/.bashrc: eval "$(omx completion bash)"
_omx() {
	local word
	COMPREPLY=()
	for word in $(omx complete-after "${COMP_WORDS[@]:1:COMP_CWORD-1}" 2>/dev/null); do
		[[ $word != "${COMP_WORDS[COMP_CWORD]}"* ]] || COMPREPLY+=("$word")
	done
}
complete -o bashdefault -o default -F _omx omx
