package redact

import (
	"slices"
	"strings"
)

// files returns the source of the operands' text, one file after another.
func (sh *shell) files(args []string) (src Source) {
	for _, arg := range args {
		if arg != "" && arg[0] != '-' && !all(arg, isDigit) {
			src = src.and(sh.file(arg))
		}
	}
	return src
}

// filter follows text through a program that prints some or all of it.
func (sh *shell) filter(program string, args []string, input Source) Source {
	searches := among(program, searchers)
	flags, script, operands := filterArguments(program, args)
	src := input
	if len(operands) > 0 && !among(program, "tee tr xargs") {
		src = sh.files(operands)
	}
	switch {
	case searches && strings.ContainsAny(flags, "q"), program == "sed" && strings.Contains(flags, "i"):
		return Source{}
	case strings.HasSuffix(program, "q") && among(program, extractors) && selectsSecret(script):
		return Source{layout: onlyValues, mixed: input.mixed && input.holdsSecrets()}
	case program == "base64" && !src.holdsSecrets() && encodedPassword(strings.TrimSpace(src.echoed)) >= 0:
		return Source{layout: onlyValues}
	case program == "xargs" && slices.Contains(args, "cat"):
		return sh.listed.and(unrelated)
	case src.layout&secretLines != 0 && among(program, "cut awk sed") && !printsNames(program, script, args):
		return Source{layout: loneValues, mixed: true}
	case !src.holdsSecrets() && searches && SecretKey(script):
		return Source{layout: secretLines, mixed: true}
	case !src.holdsSecrets():
		return Source{layout: src.layout, mixed: true}
	case searches && strings.ContainsAny(flags, "clL"), printsNames(program, script, args):
		return unrelated
	case program == "xargs" && len(operands) > 0 && operands[0] != "echo":
		return unrelated
	case among(program, copiers), searches && !strings.Contains(flags, "o"):
		return src
	}
	// What is cut out of a line may have lost its name.
	switch {
	case strings.Contains(src.echoed, hole), src.layout&^(someValues|loneValues) != 0 && program != "sed" && program != "tr":
		src.layout |= onlyValues
	case slices.ContainsFunc(segments(script), SecretKey):
		src.layout |= onlyValues
	default:
		src.layout |= loneValues
	}
	return src
}

// selectsSecret reports whether a script of jq is a path that ends in a secret's name.
func selectsSecret(script string) bool {
	path, _, _ := strings.Cut(script, "|")
	return at(path, 0) == '.' && !strings.ContainsAny(path, "=,") && SecretKey(path[strings.LastIndexByte(path, '.'):])
}

// filterArguments parts a filter's one-letter flags, its pattern or script, and its files.
func filterArguments(program string, args []string) (flags, script string, operands []string) {
	wantsScript := among(program, searchers) || among(program, "awk gawk sed jq yq gojq perl")
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case program == "cut" && among(arg, "-d -f -c"), among(arg, "-g --glob --include --exclude --exclude-dir --type"), arg == "-t" && program == "rg", arg == "-F" && strings.HasSuffix(program, "awk"):
			i++
		case arg == "-e" && wantsScript && !strings.HasSuffix(program, "q") && i+1 < len(args):
			i++
			script = args[i]
		case strings.HasPrefix(arg, "-"):
			if all(arg[1:], isAlnum) && len(arg) <= len("-rniE") {
				flags += arg[1:]
			}
		case all(arg, isDigit):
		case wantsScript && script == "":
			script = arg
		default:
			operands = append(operands, arg)
		}
	}
	return flags, script, operands
}

// printsNames reports whether a filter keeps the names of settings and drops their values.
func printsNames(program, script string, args []string) bool {
	switch program {
	case "cut":
		line := strings.Join(args, " ") + " "
		return holdsAny(line, "-f1 ", "-f 1 ")
	case "awk", "gawk":
		return strings.Contains(strings.ReplaceAll(script, " ", ""), "print$1}")
	case "jq", "yq", "gojq":
		return endsInAny(strings.TrimRight(script, "[] )"), "keys", "keys_unsorted", "length", ".name", ".Name")
	}
	return false
}

func (sh *shell) git(args []string) Source {
	i := slices.IndexFunc(args, func(a string) bool { return among(a, "show diff cat-file blame grep -p") })
	if i < 0 || slices.ContainsFunc(args, func(a string) bool { return among(a, "--stat --name-only --name-status add") }) {
		return unrelated
	}
	if args[i] == "grep" {
		return sh.filter("grep", args[i+1:], unrelated)
	}
	return sh.files(args[i+1:])
}

// printsFile reports whether a program that moves or unpacks files is told to print one.
func printsFile(program string, args []string) bool {
	switch program {
	case "gsutil", "gcloud", "rclone", "mc", "hdfs":
		return slices.Contains(args, "cat") || slices.Contains(args, "-cat")
	case "aws":
		return slices.Contains(args, "cp") && slices.Index(args, "-") > slices.Index(args, "cp")+1
	case "unzip":
		return slices.Contains(args, "-p")
	case "tar":
		return slices.ContainsFunc(args, func(a string) bool {
			return a == "--to-stdout" || all(a, isSlug) && len(a) <= len("-xzvOf") && strings.Contains(a, "O")
		})
	}
	return false
}

// queriesSecret reports whether text holds a SELECT of a column with a secret's name.
func queriesSecret(text string) bool {
	_, rest, _ := strings.Cut(strings.ToLower(clip(text, 0, lookahead)), "select ")
	columns, _, ok := strings.Cut(rest, "from ")
	return ok && slices.ContainsFunc(strings.Split(columns, ","), func(c string) bool { return SecretKey(strings.TrimSpace(c)) })
}

// inline judges an interpreter by the code or the script on its command line.
func (sh *shell) inline(args []string, input Source) Source {
	code := strings.Join(args, " ")
	readsVariable := holdsAny(code, "environ", "getenv", "process.env", "ENV[", "env(") &&
		slices.ContainsFunc(strings.FieldsFunc(code, func(c rune) bool { return c > '~' || !isWord(byte(c)) }), secretVariable)
	switch {
	case strings.Contains(code, "json.tool"):
		return sh.filter("json.tool", args[min(2, len(args)):], input)
	case holdsAny(code, generatingCode...), readsVariable:
		return Source{layout: loneValues, mixed: true}
	case input.layout != 0:
		return Source{layout: input.layout | loneValues, mixed: true}
	case len(args) > 0 && programName(args[0]) == "artisan":
		return sh.nested(args, input)
	}
	return unrelated
}
