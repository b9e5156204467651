package redact

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// credentialCommands has a command a line: the program, then words that must be
// among its arguments, in any order. "|" gives a choice, "*" ends a prefix, and
// "!" marks a word that must be absent. "." stands for no operands at all,
// and "?" for an argument that is the name of a secret.
var credentialCommands = [...]struct {
	layout   layout
	commands string
}{
	{onlyValues, `
		vault|bao kv get !metadata
		vault|bao read|unwrap|login !policy !sys/*
		vault|bao token create
		vault|bao print token
		vault|bao operator init|rekey|generate-root
		vault|bao write auth/*|transit/decrypt*|pki/issue*
		op read|inject|signin
		op item|document get
		bw get|unlock|generate !template !folder
		bw list items
		bws secret get|list
		rbw get|generate|code
		lpass show
		dcli password|note|secret|read
		keepassxc-cli show|generate|diceware
		pass|gopass|passage show|generate|otp|cat
		pass|gopass|passage * !generate !grep !version !sync !ls !list !insert !rm !mv !cp !edit !find !init !git
		sops -d|--decrypt|decrypt
		ansible-vault view
		ansible-vault decrypt --output
		ejson|eyaml decrypt
		helm secrets view|decrypt|dec
		systemd-creds decrypt|cat
		doppler secrets !set !delete !upload !--only-names
		doppler configure get token
		doppler tokens create
		infisical secrets|export !set !delete !folders
		nomad var get
		curl */v1/secret/*|*/v1/kv/* !*/metadata*
		chamber read|export|env
		credstash get|getall
		berglas access
		conjur variable get
		akeyless get-secret-value|get-dynamic-secret-value
		dotenvx get|keypair
		dotenv get|list
		aws get-secret-value|batch-get-secret-value|get-random-password|get-login-password|get-authorization-token|generate-db-auth-token
		aws ssm get-parameter* --with-decryption
		aws sts assume-role*|get-session-token|get-federation-token
		aws create-access-key|export-credentials|get-role-credentials|get-password-data|get-token|create-service-specific-credential
		aws configure get aws_secret*|aws_session*
		aws kms decrypt|generate-data-key
		aws-vault export
		gcloud secrets versions access
		gcloud print-access-token|print-identity-token|print-refresh-token|get-key-string|reset-windows-password|generate-login-token|get-auth-string
		az keyvault secret show|set|download
		az get-access-token|create-for-rbac|show-connection-string|list-keys|list-publishing-credentials
		az --expose-token
		az keys|appsettings|connection-string list
		az credential show|reset|renew
		gh|glab|fly|flyctl|heroku|turso|wrangler|hf auth token
		glab variable get|export
		glab|npm|pnpm|yarn|oc config get token|*authtoken|*_auth|*password|npmauthtoken
		npm token create
		fly|flyctl|turso tokens create
		heroku config|config:get|auth:token|authorizations:create|pg:credentials:url|redis:credentials
		dokku config:show|config:get|config:export
		netlify|ntl env:get|env:list
		railway variables !--set
		convex env get|list
		supabase api-keys
		firebase functions:secrets:access|functions:config:get|login:ci
		kamal secrets print|fetch|extract
		terraform|tofu|terragrunt|pulumi output ?
		pulumi|wp|git|snap|composer|bundle|poetry|pip|conda|gcloud|databricks|juju config|get|--get ? !set !--unset !add !commit !grep !log
		consul|etcdctl|redis-cli|valkey-cli get|hget ?
		launchctl getenv ?
		defaults read ?
		tmux show-environment|showenv ?
		rails credentials:show|credentials:fetch|encrypted:show|secrets:show|secret|db:encryption:init
		dotnet user-secrets list
		security find-generic-password|find-internet-password -w|-gw|-wa|-ws
		secret-tool lookup|search
		keyring get
		kwallet-query -r|--read-password
		keyctl print|pipe
		get-secret|get-azkeyvaultsecret|get-secsecretvalue|convertfrom-securestring
		kubectl|oc|k get secret|secrets|secret/*|secrets/* -o*|--output|--template !name !wide !-oname !-owide !*.metadata.name*
		kubectl|oc|kubeadm create token
		kubectl|k view-secret
		oc whoami -t|--show-token
		oc extract secret/* --to
		argocd initial-password|generate-token
		docker|podman secret inspect --showsecret
		git credential|credential-* fill|get
		docker-credential-desktop|docker-credential-osxkeychain|docker-credential-pass|docker-credential-secretservice get
		redis-cli|valkey-cli get requirepass|masterauth
		nmcli show-password
		openssl rand|passwd
		wg genkey|genpsk
		pwgen|apg|mkpasswd|diceware|xkcdpass|makepasswd|age-keygen|oathtool
		htpasswd -n*|-bn*
		artisan key:generate --show
		mix phx.gen.secret
		django-admin generate_secret_key
		kubectl|oc|k config view --raw *token*|*password*|*key-data*
		microk8s|k3s|k0s token create|generate
		influx auth create
		mc admin accesskey|svcacct create|add
		stripe listen --print-secret
		pscale password|service-token create
		neon|neonctl connection-string
		cf oauth-token|service-key
		openstack token issue
		ibmcloud oauth-tokens|api-key-create
		databricks get-secret|token
		oci secret-bundle get
		scw secret access
		hcp secrets open
		teller show|env|export
		secretspec|fnox get|export
		esc env open
		agenix -d
		ksm secret get|notation
		keeper get|find-password
		step crypto rand
		ykman oath accounts code`},
	{dotenv, `
		curl|wget */.env|*/.env.*
		vercel env pull /dev/stdout`},
	{someValues | loneValues, `
		rails runner|r *credentials*|*secret*
		gpg|gpg2|age|rage -d|--decrypt
		terraform|tofu|terragrunt output -raw
		elasticsearch-create-enrollment-token`},
	{someValues, `
		env|printenv|set|export .
		declare|typeset -p|-x|-px
		get-childitem|gci|dir|ls env:*
		terraform|tofu|terragrunt output|show|pull
		pulumi --show-secrets
		kubectl|oc|k config view --raw|--flatten
		kubectl|oc|k create secret -o*|--output
		helm get values
		gh|glab auth status -t|--show-token
		security find-generic-password|find-internet-password -g|-ga|-gs
		docker|podman inspect !image !network !volume !manifest !buildx
		docker|podman compose config
		docker-compose config
		systemctl show-environment
		aws get-function-configuration|describe-user-pool-client|get-api-key
		aws ssm get-parameter*
		doctl databases connection|user
		supabase status
		cf env
		eb printenv
		stripe config --list
		mise env
		systemctl show environment
		pm2 env
		direnv export
		rclone config show|dump
		nmcli -s|--show-secrets
		netsh key=clear*
		wg showconf
		docker swarm join-token
		elasticsearch-reset-password|elasticsearch-setup-passwords`},
}

// A commandRule is a line of credentialCommands, less the program.
type commandRule struct {
	layout layout
	words  [][]string // the choices of each word
}

var loadCommandRules = sync.OnceValue(func() map[string][]commandRule {
	rules := map[string][]commandRule{}
	for _, group := range credentialCommands {
		for line := range strings.Lines(strings.TrimSpace(group.commands)) {
			words := strings.Fields(line)
			rule := commandRule{layout: group.layout}
			for _, word := range words[1:] {
				rule.words = append(rule.words, strings.Split(word, "|"))
			}
			for program := range strings.SplitSeq(words[0], "|") {
				rules[program] = append(rules[program], rule)
			}
		}
	}
	return rules
})

// mayFit rules a command line out by a word that it lacks, before it is parsed.
func (r commandRule) mayFit(line string) bool {
	for _, choices := range r.words {
		present := func(c string) bool {
			return c == "." || c == "?" || c[0] == '!' || strings.Contains(line, strings.Trim(c, "*"))
		}
		if !slices.ContainsFunc(choices, present) {
			return false
		}
	}
	return true
}

func (r commandRule) fits(args []string) bool {
	for _, choices := range r.words {
		if !slices.ContainsFunc(choices, func(c string) bool { return hasArgument(args, c) }) {
			return false
		}
	}
	return true
}

// hasArgument reports whether args meet one word of a rule.
func hasArgument(args []string, word string) bool {
	if word == "." {
		return !slices.ContainsFunc(args, func(a string) bool { return !among(a, "-0 -p --null") })
	}
	if word == "?" {
		return slices.ContainsFunc(args, func(a string) bool { return at(a, 0) != '-' && !some(a, isBlank) && SecretKey(a) })
	}
	word, absent := strings.CutPrefix(word, "!")
	text, anyStart := strings.CutPrefix(word, "*")
	text, anyEnd := strings.CutSuffix(text, "*")
	return absent != slices.ContainsFunc(args, func(arg string) bool {
		switch arg = strings.ToLower(arg); {
		case anyStart && anyEnd:
			return strings.Contains(arg, text)
		case anyStart:
			return strings.HasSuffix(arg, text)
		case anyEnd:
			return strings.HasPrefix(arg, text)
		}
		option, value, _ := strings.Cut(arg, "=")
		return option == text || value == text && arg[0] == '-'
	})
}

// programName returns the name that the tables know a program by.
func programName(word string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(word)), ".exe")
}

// layoutOfProgram returns how a program prints credentials when it is given args, or zero.
func layoutOfProgram(program string, args []string) layout {
	if slices.Contains(args, "--help") || slices.Contains(args, "help") {
		return 0
	}
	for _, rule := range loadCommandRules()[program] {
		if rule.fits(args) {
			return rule.layout
		}
	}
	return 0
}

// What programs do with the text that they are given.
const (
	searchers    = "grep egrep fgrep zgrep rg ag ack ugrep select-string sls findstr"
	copiers      = "cat bat batcat head tail less more nl tac sort uniq strings tee column fold type get-content gc diff sdiff comm zcat json_pp json.tool"
	extractors   = "cut awk gawk sed jq yq gojq dasel tr base64 xxd xargs paste rev perl openssl"
	databases    = "sqlite3 psql mysql mariadb duckdb sqlcmd"
	shells       = "sh bash zsh dash ash fish pwsh powershell cmd eval su"
	interpreters = "python python3 node bun deno ruby php"
	// These print nothing when they succeed.
	silent = "cd pushd set unset source . true : test [ sleep mkdir touch chmod chown cp mv rm ln exit umask read"
	// These run the command that follows their options.
	wrappers = "sudo doas env time timeout nice nohup command exec watch npx bunx pnpx uvx busybox microk8s k3s minikube wsl chroot nsenter runuser"
	// These run a command that follows "exec", "run" or "ssh" and the name of a place.
	launchers = "docker podman nerdctl docker-compose kubectl oc k lxc incus vagrant fly flyctl heroku railway doppler op infisical dotenvx " +
		"aws-vault chamber direnv bundle poetry uv pipenv pnpm gcloud multipass"
)

// generatingCode is what a one-line program calls to make or fetch a secret.
var generatingCode = []string{"token_hex", "token_urlsafe", "generate_key", "get_random_secret_key", "get_password", "randomBytes", "SecureRandom", "random_bytes"}
