#compdef piscope
# Completion of piscope for zsh. In ~/.zshrc: eval "$(piscope completion zsh)"
_piscope() {
	local line="${(j: :)words[1,CURRENT-1]} $QIPREFIX$PREFIX"
	local -a answer=("${(@f)$(command piscope completion zsh --line="$line" 2>/dev/null)}")
	local -a offered=("${(@)answer[2,-1]}")
	# Only the value of --flag=value, and the last item of a list, is replaced.
	compset -P 1 '--*=' && offered=("${(@)offered#*=}")
	case $answer[1] in
	files) _files ;;
	dirs) _files -/ ;;
	items)
		compset -P '*,'
		compadd -q -S , -- "${(@)offered##*,}"
		;;
	words)
		offered=("${(@)offered/$'\t'/:}")
		_describe piscope offered
		;;
	*) return 1 ;;
	esac
}

if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
	_piscope "$@" # this file is _piscope in $fpath
else
	(($+functions[compdef])) || { autoload -Uz compinit && compinit; }
	compdef _piscope piscope
fi
