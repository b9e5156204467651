# Completion of piscope for bash. In ~/.bashrc: eval "$(piscope completion bash)"
_piscope() {
	local kind word about line=${COMP_LINE:0:COMP_POINT}
	COMPREPLY=()
	{
		read -r kind
		while IFS=$'\t' read -r word about; do
			# Readline replaces only what follows the = of --flag=value.
			[[ $COMP_WORDBREAKS == *=* ]] && word=${word#*=}
			COMPREPLY+=("$word")
		done
	} <<<"$(command piscope completion bash --line="$line" 2>/dev/null)"
	# Bash 3 has no compopt, and offers files whenever there are no words.
	case $kind in
	files) ;;
	dirs) compopt +o default -o dirnames ;;
	items) compopt +o default -o nospace ;;
	*) compopt +o default ;;
	esac 2>/dev/null
	return 0
}
complete -o default -F _piscope piscope
