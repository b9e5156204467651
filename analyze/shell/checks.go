package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"
)

// checkers lists the programs that are a check, with the verb that makes them one if they need it.
var checkers = sync.OnceValue(func() map[string]Kind {
	all := map[string]Kind{}
	for kind, names := range map[Kind]string{
		Test: "vitest, jest, mocha, ava, tap, karma, jasmine, playwright test, cypress run, bun test, deno test, ng test, pytest, py.test, unittest, " +
			"nose2, tox, nox, go test, gotestsum, ginkgo, cargo test, cargo nextest, ctest, meson test, bazel test, bazelisk test, dotnet test, rspec, rails test, " +
			"phpunit, pest, paratest, swift test, dart test, flutter test, mix test, cabal test, stack test, zig test, bats, busted, prove, " +
			"dune test, dune runtest, lein test, forge test, hatch test, gleam test, terraform test",
		Build: "vite build, next build, nuxt build, astro build, ng build, webpack, esbuild, rollup, tsup, tsdown, parcel build, bun build, " +
			"go build, cargo build, rustc, gcc, g++, cc, c++, clang, clang++, nvcc, cmake, ninja, meson compile, bazel build, bazelisk build, javac, kotlinc, " +
			"scalac, dotnet build, dotnet publish, msbuild, swift build, swiftc, xcodebuild, flutter build, dart compile, mix compile, " +
			"cabal build, stack build, ghc, zig build, zig build-exe, dune build, docker build, podman build, forge build, gleam build, " +
			"lake build, py_compile, compileall, mkdocs build, sphinx-build, latexmk",
		Lint: "eslint, oxlint, stylelint, biome check, biome lint, biome ci, deno lint, next lint, ng lint, ruff check, flake8, pylint, go vet, " +
			"golangci-lint run, staticcheck, cargo clippy, clang-tidy, cppcheck, ktlint, detekt, rubocop, standardrb, phpcs, swiftlint, " +
			"dart analyze, flutter analyze, mix credo, hlint, shellcheck, hadolint, yamllint, markdownlint, actionlint, tflint, " +
			"terraform validate, tofu validate, pre-commit run, luacheck",
		Types: "tsc, tsgo, vue-tsc, svelte-check, astro check, deno check, flow check, mypy, pyright, basedpyright, ty check, pyrefly check, " +
			"cargo check, phpstan, psalm, srb tc, mix dialyzer",
	} {
		for name := range strings.SplitSeq(names, ", ") {
			all[name] = kind
		}
	}
	return all
})

const (
	packageManagers wordSet = " npm pnpm yarn bun "
	// taskRunners run what a project defines, so only a task's name tells what it does.
	taskRunners  wordSet = " make gmake just task mise turbo nx lerna moon rake composer deno gradle gradlew mvn mvnw sbt mill ant poe pixi hatch "
	interpreters wordSet = " python node tsx ts-node bun deno ruby php perl lua sh bash zsh "
	formatters   wordSet = " prettier black isort ruff cargo rustfmt deno mix dotnet terraform "
	// inquiries make a program describe itself.
	inquiries wordSet = " -V --version -version --help -h --init --showConfig --collect-only --co --list --listTests --dry-run "
)

// checkOf names the check that a stage is. It has no Kind for any other stage.
func checkOf(program string, args []string) Check {
	if actors.has(program) || readers.has(program) || program == "echo" || program == "git" || inquiries.hasAny(args) || program == "make" && slices.Contains(args, "-n") {
		return Check{}
	}
	words := operands(args)
	verb := first(words)
	switch known := checkers(); {
	case (program == "zig" || program == "xcodebuild" || program == "php") && slices.Contains(words, "test"),
		program == "node" && slices.Contains(args, "--test"), program == "tsx" && slices.Contains(args, "--test"):
		return Check{Kind: Test, Key: program + " test"}
	case formatters.has(program) && slices.ContainsFunc(args, func(arg string) bool { return hasAnyPrefix(arg, "--check", "-check") }),
		program == "bash" && first(args) == "-n", program == "node" && first(args) == "--check", program == "php" && first(args) == "-l":
		return Check{Kind: Lint, Key: program + " --check"}
	case (program == "Rscript" || program == "julia") && (&stage{args: args}).mentions("::test", "Pkg.test("):
		return Check{Kind: Test, Key: program + " test"}
	case known[program+" "+verb] != "":
		return Check{Kind: known[program+" "+verb], Key: program + " " + verb}
	case known[program] != "":
		return Check{Kind: known[program], Key: program}
	case packageManagers.has(program) && !isFileName(verb):
		return packageScript(program, words)
	case taskRunners.has(program) && !slices.ContainsFunc(words, func(word string) bool { return program == "deno" && isFileName(word) }):
		return task(program, words)
	case interpreters.has(program):
		return scriptFile(path.Base(verb), words[min(1, len(words)):])
	}
	return scriptFile(program, words)
}

func packageScript(program string, words []string) Check {
	if first(words) == "workspace" {
		words = words[min(2, len(words)):]
	}
	if verb := first(words); verb == "run" || verb == "run-script" {
		words = words[1:]
	}
	name := first(words)
	if name == "" || name == "ci" || isFileName(name) { // `npm ci` installs
		return Check{}
	}
	if check := checkOf(name, words[1:]); check.Kind != "" { // `pnpm vitest`
		return check
	}
	return named(program+" run ", name)
}

func task(program string, words []string) Check {
	if program == "gradlew" || program == "mvnw" {
		program = strings.TrimSuffix(program, "w")
	}
	targets := slices.DeleteFunc(words, func(word string) bool { return strings.Trim(word, "0123456789$") == "" })
	if program == "composer" && first(targets) == "require" {
		return Check{}
	}
	for _, name := range slices.Backward(targets) {
		if check := named(program+" ", name); check.Kind != "" {
			return check
		}
	}
	if program == "make" && (len(targets) == 0 || wordSet(" all release debug ").hasAny(targets)) || program == "mvn" && wordSet(" package install ").hasAny(targets) {
		return Check{Kind: Build, Key: program}
	}
	return Check{}
}

// scriptFile takes a script for a check only by a conventional name, since a
// file such as proxy_test.py or check_api.js is as often a one-off trial.
func scriptFile(name string, words []string) Check {
	stem := strings.TrimSuffix(name, path.Ext(name))
	switch {
	case name == "manage.py" && first(words) == "test":
		return Check{Kind: Test, Key: "manage.py test"}
	case wordSet(" run_tests run-tests runtests ").has(stem), strings.HasSuffix(name, "_test.rb"), strings.HasSuffix(stem, ".test"):
		return Check{Kind: Test, Key: name}
	case path.Ext(name) == ".sh" && wordSet(" test tests build lint check ci verify ").has(stem):
		return Check{Kind: named("", stem).Kind, Key: name}
	}
	return Check{}
}

// named judges a task by the words of its name, as in test:unit or compileKotlin.
func named(runner, name string) Check {
	var spaced strings.Builder
	for _, r := range name {
		switch {
		case r >= 'A' && r <= 'Z':
			spaced.WriteString(" " + string(r-'A'+'a'))
		case r == ':', r == '-', r == '_':
			spaced.WriteByte(' ')
		default:
			spaced.WriteRune(r)
		}
	}
	words := strings.Fields(spaced.String())
	if wordSet(" watch dev serve clean install ").hasAny(words) && first(words) != "build" {
		return Check{}
	}
	var kind Kind
	for _, word := range words {
		switch word {
		case "test", "tests", "spec", "e2e", "coverage":
			kind = cmp.Or(kind, Test)
		case "typecheck", "type", "types", "tsc", "mypy":
			if len(words) == 1 || word == "typecheck" || slices.Contains(words, "check") {
				return Check{Kind: Types, Key: runner + name}
			}
		case "lint", "vet", "clippy", "eslint", "ktlint", "detekt":
			kind = cmp.Or(kind, Lint)
		case "build", "compile", "assemble":
			kind = cmp.Or(kind, Build)
		case "check", "checks", "verify", "validate", "ci", "precommit":
			kind = cmp.Or(kind, Mixed)
		}
	}
	if kind == "" {
		return Check{}
	}
	return Check{Kind: kind, Key: runner + name}
}
