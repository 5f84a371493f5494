# fish completion for omx. In ~/.config/fish/config.fish: omx completion fish | source
function __omx_candidates
    set -l typed (commandline -opc)
    set -e typed[1]
    omx complete-after $typed 2>/dev/null | string match -r '.+'
end
complete -c omx -f -n '__omx_candidates >/dev/null' -a '(__omx_candidates)'
