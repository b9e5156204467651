package redact

// A feed says where a command takes a secret.
type feed struct {
	// command is the words that name it, in order; others may come between. A bar
	// separates alternatives, and a star stands for the rest of a word, at either end. The first
	// word need not be the program: many programs have a "login" or a "secret set".
	command string
	// takes lists the places:
	//
	//	-x     the value of an option
	//	-x+    a value joined to its option, as in -pVALUE
	//	-x?    the value of an option, if it looks like a password
	//	-x=    the value in an option's NAME=VALUE
	//	2      the second operand after the command's words
	//	2$     the last of two operands or more
	//	=      the value in each operand NAME=VALUE
	//	?      the last operand, after one that is a secret's name
	//	:      the last operand, less any "user:"
	//	:?     the same, if it has a "user:"
	//	{      the values in an argument that is JSON
	//	/      the password in a first operand user/password@place
	//	word   the word after this one
	//	<      each line of standard input
	//	<: <=  on each such line, what follows the first : or =
	//	<f     on each such line, the password in ftp's "user NAME" or "PASS"
	takes string
	// valued lists the options, beyond valuedOptions, whose value is no operand.
	valued string
}

const valuedOptions = "--app --project --env --environment --config --scope --name --namespace --region --profile --host " +
	"--port --user --username --repo --org --registry --stack --site --context --id --vault --type --file"

var feeds = [...]feed{
	// Accounts
	{"chpasswd|chgpasswd|newusers", "<:", ""},
	{"passwd|smbpasswd|vncpasswd|kpasswd|saslpasswd2|pdbedit|kinit|cryptsetup|mkpasswd|ssh-add", "<", ""},
	{"sudo -S|-kS|-Sk|-Sv|--stdin", "<", ""},
	{"useradd|usermod|groupadd", "-p", ""},
	{"mkpasswd", "1", "-m -S -R"},
	{"htpasswd -b*|-cb*|-nb*|-Bb*|-Bc*|-cB*|-nB*|-Bn*|-mb*", "2$", "-C"},
	{"htpasswd", "<", ""},
	{"smbpasswd", "-w", ""},
	{"sshpass", "-p -p+", ""},
	{"net user", "2", ""},
	{"su|argon2", "<", ""},
	{"-u|-U|--user|--username", "-p?", ""},
	{"rdesktop|evil-winrm|ncftp*|supabase", "-p", ""},
	{"ejabberdctl|prosodyctl register|change_password", "3", ""},
	{"drush upwd|user:password", "2", ""},
	{"caddy hash-password", "--plaintext -p <", ""},
	{"pihole", "-p setpassword", ""},
	{"dscl -passwd", "2$", ""},
	{"cmdkey", "/pass:+", ""},
	{"schtasks", "/rp /RP", ""},
	{"psexec|PsExec", "-p", ""},
	{"plink|pscp|putty", "-pw", ""},
	{"xfreerdp*", "/p:+", ""},
	{"x11vnc", "-storepasswd", ""},
	{"samba-tool user create|add", "2", ""},
	{"ConvertTo-SecureString", "-String 1", ""},
	{"ldap*", "-w", ""},
	{"ldappasswd|slappasswd", "-s -a", ""},
	{"doveadm pw", "-p", ""},
	{"reset-admin-password", "1", ""},

	// Databases and brokers
	{"mysql*|mariadb*", "-p+", ""},
	{"mysqladmin|mariadb-admin", "password", ""},
	{"mongo*|cqlsh|cypher-shell|couchbase-cli|influx|smbmap|wsk", "-p", ""},
	{"sqlcmd|bcp|isql|osql|mosquitto_*|ipmitool", "-P", ""},
	{"redis-cli|valkey-cli|keydb-cli|redis-benchmark", "-a requirepass masterauth", ""},
	{"redis-cli|valkey-cli|keydb-cli AUTH|auth", "1$", ""},
	{"SETUSER|setuser", ">+", ""},
	{"rabbitmqctl add_user|change_password|authenticate_user", "2", ""},
	{"mosquitto_passwd -b", "3$", ""},
	{"neo4j-admin set-initial-password|set-default-password", "1", ""},
	{"elasticsearch-users", "-p", ""},
	{"elasticsearch-keystore|kibana-keystore add", "<", ""},
	{"sqlplus|sqlldr|expdp|impdp", "/", ""},
	{"db2 connect|attach", "using", ""},
	{"consul|etcdctl put", "?", ""},
	{"etcdctl user add", ":?", ""},
	{"arango*", "--server.password", ""},
	{"PRAGMA|pragma", "key rekey", ""},
	{"mc alias set", "4", "--api"},
	{"mc admin user add", "3", ""},

	// Networks
	{"nmcli", "password wifi-sec.psk 802-11-wireless-security.psk 802-1x.password", ""},
	{"wpa_passphrase", "2 <", ""},
	{"networksetup -setairportnetwork", "3", ""},
	{"snmp*", "-A -X -c", ""},
	{"openconnect", "<", ""},
	{"iwconfig", "key", ""},
	{"netsh wlan", "key keyMaterial", ""},
	{"ftp|tnftp", "<f", ""},
	{"cloudflared service install", "1", ""},

	// Logins
	{"login", "-p <", ""},
	{"vault|bao|cargo|wandb login", "1", "-method -address -path"},
	{"cf auth|create-user", "2", ""},
	{"bundle config *.com|*.io|*.org|*.net|*.dev", ":", ""},
	{"bw login", "2", ""},
	{"bw unlock", "1", ""},
	{"op signin", "<", ""},
	{"vault|bao unseal", "1", "-address"},
	{"doctl|vercel", "-t", ""},
	{"nuget push", "-k", ""},
	{"nuget setapikey|setApiKey", "1", "-Source"},
	{"ngrok add-authtoken|authtoken", "1", ""},
	{"config|configure set", "?", ""},
	{"git config", "?", ""},
	{"twine upload", "-p", ""},
	{"p4", "-P", ""},
	{"poetry config http-basic.*", "2", ""},
	{"poetry config pypi-token.*", "1", ""},
	{"composer config github-oauth.*|gitlab-token.*|bearer.*", "1", ""},
	{"composer config http-basic.*", "2", ""},

	// Stores of secrets
	{"secret|secrets set|put|create|add|update", "-b --body --value --data-value --from-literal= = <", ""},
	{"secret|secrets import", "<=", ""},
	{"secret|secrets bulk", "<", ""},
	{"doppler secrets set", "2", "-p -c"},
	{"sst secret|secrets set", "2", "--stage"},
	{"user-secrets set", "2", "-p"},
	{"secret:create|secrets:set|apphosting:secrets:set|functions:secrets:set", "--value <", ""},
	{"kubectl|oc create secret", "--from-literal= <", ""},
	{"kubectl|oc patch secret|secrets|secret/*", "{", ""},
	{"virsh secret-set-value", "2", ""},
	{"kubeseal --raw", "<", ""},
	{"vercel env add|update", "--value <", ""},
	{"heroku|dokku config:set|config:add", "=", ""},
	{"eb setenv", "=", ""},
	{"travis encrypt", "=", ""},
	{"netlify env:set", "2", ""},
	{"railway variables", "--set=", ""},
	{"glab variable set|update", "2 -v --value <", "-v -s -R"},
	{"pulumi config set --secret", "2", "-s"},
	{"vault|bao kv put|patch", "= <", ""},
	{"vault|bao write secret/*|kv/*|cubbyhole/*", "= <", ""},
	{"op item create|edit", "=", ""},
	{"secretsmanager", "--secret-string --secret-binary", ""},
	{"put-parameter SecureString|--type=SecureString", "--value", ""},
	{"kms encrypt", "--plaintext", ""},
	{"ansible-vault encrypt_string", "1 <", "-n --vault-id --vault-password-file --stdin-name"},
	{"pass|gopass insert", "<", ""},
	{"secret-tool store", "<", ""},
	{"keyring set", "<", ""},
	{"systemd-creds encrypt", "<", ""},
	{"security add-generic-password|add-internet-password", "-w", ""},
	{"security unlock-keychain|create-keychain|set-keychain-password", "-p -o", ""},
	{"security set-key-partition-list", "-k", ""},
	{"security import", "-P", ""},

	// Keys and archives
	{"keytool|jarsigner", "-storepass -keypass -srcstorepass -deststorepass -srckeypass -destkeypass -new", ""},
	{"apksigner", "--ks-pass --key-pass", ""},
	{"signtool|certutil", "/p -p", ""},
	{"openssl", "-pass -passin -passout -password", ""},
	{"openssl enc|aes*|des*", "-k -K", ""},
	{"openssl passwd", "1", "-salt -in"},
	{"openssl stdin", "<", ""},
	{"gpg|gpg2 --passphrase-fd*", "<", ""},
	{"ssh-keygen", "-N -P", ""},
	{"zip|unzip|zipcloak", "-P", ""},
	{"7z|7za|7zz|rar|unrar", "-p+ -hp+", ""},
	{"qpdf --encrypt", "1 2", ""},
	{"pdftk", "user_pw owner_pw input_pw", ""},
	{"rclone obscure", "1 <", ""},
	{"restic init", "<", ""},
	{"zfs load-key|change-key", "<", ""},
}
