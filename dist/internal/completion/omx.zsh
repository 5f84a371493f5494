# zsh completion for omx. In ~/.zshrc, after compinit: eval "$(omx completion zsh)"
_omx() {
	local -a found
	found=(${(f)"$(omx complete-after "${(@)words[2,CURRENT-1]}" 2>/dev/null)"})
	if (($#found)); then compadd -a found; else _files; fi
}
compdef _omx omx
