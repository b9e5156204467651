package redact

import (
	"strings"
	"sync"
)

// credentialFiles names files by the end of their path, in lower case: name,
// folder/name, stem.*, *.extension, or folder/* for two levels below a folder.
var credentialFiles = [...]struct {
	layout layout
	names  string
}{
	{dotenv, `.env .env.* *.env .flaskenv .dev.vars .secrets .secret .renviron .zshenv.local .secrets.sh secrets.sh secrets.zsh
		.envs/* .env.d/* env.local env.production env.prod env.staging env.development`},
	{onlyValues, `*.key *.token *.secret *.secrets *.password *.passwd *.pass *.pwd *.apikey *.psk *.jwt *.creds *.credentials *.keyfile
		.token token.txt tokens.txt secret.txt secrets.txt password.txt passwords.txt pass.txt passphrase.txt creds.txt credentials.txt
		key.txt keys.txt apikey.txt api_key.txt api-key.txt .apikey .api_key .api-key .password .pgpassword .erlang.cookie
		.vault-token .vault_pass .vault-pass .vault_password .vault-password .vault_pass.txt vault_pass.txt .vaultpass
		secrets/* .secrets/* credentials/* .credentials/* credstore/* .tokens/* .keys/* .password-store/*
		secrets.json secrets.yaml secrets.yml secrets.toml secrets.ini secrets.properties secret.json secrets.tfvars secrets.auto.tfvars
		secrets.xml secrets.plist secrets.xcconfig secrets.config apikeys.xml api_keys.xml apikeys.plist keys.plist openvpn/auth.txt
		secret.yaml secret.yml secrets.dec.yaml .secrets.toml .secrets.yaml .secrets.json vault.yml vault.yaml
		credentials.json credentials.yaml credentials.yml credentials.toml credentials.csv accesskeys.csv rootkey.csv passwords.csv credentials.ini .credentials .credentials.json
		creds.json token.json credentials.tfrc.json application_default_credentials.json accesstokens.json msal_token_cache.json
		.aws/credentials .cargo/credentials .gem/credentials gem/credentials .git-credentials git/credentials .smbcredentials .smbcreds
		.composer/auth.json composer/auth.json agent/auth.json .codex/auth.json opencode/auth.json oauth_creds.json .bundle/credentials
		huggingface/token .huggingface/token huggingface/stored_tokens serviceaccount/token server/token server/node-token kaggle.json
		initialadminpassword initial_root_password .mysql_secret .google_authenticator .passwd-s3fs passwd-s3fs .vnc/passwd
		wireguard/privatekey privatekey presharedkey id_rsa id_ed25519 id_ecdsa id_dsa key.properties keystore.properties`},
	{someValues, `auth.json tokens.json keys.json .npmrc .yarnrc .yarnrc.yml .pypirc pip.conf pip.ini auth.toml .bundle/config .gemrc nuget.config
		.m2/settings.xml .gradle/gradle.properties local.properties .docker/config.json .dockercfg .dockerconfigjson
		.kube/config kubeconfig kubeconfig.* *.kubeconfig k3s.yaml rke2.yaml kubernetes/admin.conf .talos/config talosconfig
		*.tfstate terraform.tfstate.backup *.tfvars terraform.tfvars.json .terraformrc terraform.rc .aws/config sso/* .azure/* .oci/config .boto .s3cfg
		rclone.conf .rclone.conf .mc/config.json clouds.yaml doctl/config.yaml hcloud/cli.toml .fly/config.yml .databrickscfg .dbt/profiles.yml
		gh/hosts.yml glab-cli/config.yml .config/hub github-copilot/hosts.json github-copilot/apps.json .netlify/config.json .wrangler/*
		.sentryclirc .doppler.yaml .snowsql/config connections.toml .my.cnf .mylogin.cnf debian.cnf .pg_service.conf .mongorc.js .odbc.ini
		.msmtprc .fetchmailrc .muttrc .authinfo.json wpa_supplicant.conf wg0.conf system-connections/* ipsec.secrets
		service-account.json service_account.json serviceaccount.json serviceaccountkey.json client_secret.json client_secrets.json
		sitemanager.xml recentservers.xml credentials.xml tomcat-users.xml settings-security.xml connectionstrings.config
		local.settings.json wp-config.php .envrc .envrc.local environ etc/environment`},
	{someValues | colonRows, `.htpasswd htpasswd *.htpasswd .htdigest etc/shadow etc/gshadow rsyncd.secrets mosquitto/passwd`},
	{pgpassRows, `.pgpass pgpass pgpass.conf`},
	{wordRows, `userlist.txt chap-secrets pap-secrets sasl_passwd davfs2/secrets jmxremote.password`},
	{netrcWords, `.netrc _netrc .authinfo .authinfo.gpg apt/auth.conf auth.conf.d/*`},
}

// Words of a file's name that make it an example, and extensions of files that
// are code, prose or public even when they lie among secrets.
const (
	exampleWords     = "example examples sample samples template tmpl tpl dist schema defaults j2 readme license makefile dockerfile"
	publicExtensions = `go js mjs cjs ts tsx jsx py pyc rb rs java kt cs c h cc cpp swift php ex exs lua nix tf hcl sh vue svelte html css
		md mdx rst pub crt cer csr gitkeep keep gitignore lock map snap png svg`
)

type fileTable struct {
	layouts map[string]layout
	public  map[string]bool
}

var loadFileTable = sync.OnceValue(func() fileTable {
	t := fileTable{map[string]layout{}, map[string]bool{}}
	for _, files := range credentialFiles {
		for name := range strings.FieldsSeq(files.names) {
			t.layouts[name] = files.layout
		}
	}
	for extension := range strings.FieldsSeq(publicExtensions) {
		t.public[extension] = true
	}
	return t
})

// splitPath cuts the last name off a path, or off git's revision:path.
func splitPath(path string) (rest, name string) {
	i := skipBack(path, len(path), len(path), func(c byte) bool { return c != '/' && c != '\\' && c != ':' })
	return path[:max(0, i-1)], path[i:]
}

// layoutOfPath returns how the file holds credentials, or zero.
func layoutOfPath(path string) layout {
	rest, name := splitPath(strings.TrimPrefix(path, "@"))
	name = strings.ToLower(strings.TrimRight(name, "~"))
	if len(name) > 1 {
		name = strings.TrimSuffix(name, "*")
	}
	for _, copied := range [...]string{".bak", ".old", ".orig", ".backup", "."} {
		name = strings.TrimSuffix(name, copied)
	}
	if name == "" || name == "process.env" || name == "import.meta.env" {
		return 0
	}
	found := loadFileTable().lookUp(rest, name)
	if found == 0 {
		return 0
	}
	for _, word := range segments(name) {
		if among(word, exampleWords) {
			return 0
		}
	}
	return found
}

func (t fileTable) lookUp(folders, name string) layout {
	folders, parent := splitPath(folders)
	parent = strings.ToLower(parent)
	if found := t.layouts[parent+"/"+name]; found != 0 {
		return found
	}
	if found := t.layouts[name]; found != 0 {
		return found
	}
	stem, extension := name, ""
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		stem, extension = name[:dot], name[dot+1:]
	}
	if t.public[extension] {
		return 0
	}
	if startsWithAny(name, ".env.", ".env-", ".env_", ".dev.vars.") || strings.Contains(name, ".env.") {
		return dotenv
	}
	_, above := splitPath(folders)
	if found := t.layouts["*."+extension] | t.layouts[stem+".*"]; found != 0 {
		return found
	}
	found := t.layouts[parent+"/*"] | t.layouts[above+"/*"]
	if found != 0 && !among(name, "package.json tsconfig.json kustomization.yaml") {
		return found
	}
	if namedAsSecret(stem, extension) {
		return onlyValues
	}
	return 0
}

// namedAsSecret reports whether a file has a secret's name: db_password.txt, .github-token, prod-secrets.yaml.
func namedAsSecret(stem, extension string) bool {
	switch {
	case stem == "":
		stem = extension
	case extension == "csv":
		return endsInAny(stem, "_accesskeys", "_credentials", "passwords")
	case extension == "json", extension == "yaml", extension == "yml":
		return endsInAny(stem, "-secret", "-secrets", "_secrets", ".secrets", ".secret", "-credentials", "_credentials") && !holdsAny(stem, "external", "sealed")
	case extension != "" && extension != "txt":
		return false
	}
	return endsInAny(stem, "token", "secret", "password", "pass", "key", "passphrase") && all(stem, isSlug) && SecretKey(stem)
}
