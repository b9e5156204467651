# Completion of piscope for fish. In config.fish: piscope completion fish | source
function __piscope_complete
    set -l before (string escape -- (commandline -opc))
    set -l word (commandline -ct)
    set -l answer (command piscope completion fish --line="$before $word" 2>/dev/null)
    # Fish completes paths for a command that it does not know.
    switch "$answer[1]"
        case files
            complete -C"__piscope_paths $word"
        case dirs
            complete -C"__piscope_paths $word" | string match -- '*/'
        case words items
            string join \n -- $answer[2..]
            # A second choice keeps fish from ending the list with a space.
            if test $answer[1] = items -a (count $answer) = 2
                echo -- $answer[2],
            end
    end
end

complete -c piscope -e
complete -c piscope -f -a '(__piscope_complete)'
