package redact

import (
	"strings"
	"testing"
)

// In the outputs below, «» mark what must be masked. All the rest must stay.
func checkSource(t *testing.T, call string, src Source, marked string) {
	t.Helper()
	var output, want strings.Builder
	for i, part := range strings.Split(strings.ReplaceAll(marked, "»", "«"), "«") {
		output.WriteString(part)
		if i%2 == 1 {
			part = Mask
		}
		want.WriteString(part)
	}
	if got := src.Mask(output.String()); got != want.String() {
		t.Errorf("%s:\n got %q\nwant %q", call, got, want.String())
	}
	if again := src.Mask(want.String()); again != want.String() {
		t.Errorf("%s: masking again gives %q", call, again)
	}
}

var storedFiles = [][2]string{
	{".env", "# shop\nPORT=3000\nNODE_ENV=production\nDB_HOST=db\nCACHE=true\nGRAPH_AUTH=«neo/plum»\nTHING=«swordfish» # ours\n# OLD=«abc123x»\nEMPTY=\nREF=${THING}"},
	{"app/.env.local", "export A=\"«two words»\"\r\nB='«x#y»'\r\nPIN_PASSWORD=«1234»\nLONG=\"«one\ntwo»\"\nWORKERS=4"},
	{`C:\shop\prod.env`, "DATABASE_URL=postgres://app:«p@ss»@db:5432/shop\nHOOK_URL=https://example.com/in/«q8Zr2LmX0vTb7Kd1»\nSITE=https://example.com/docs"},
	{".env", "     1\tPORT=80\n     2\tTHING=«plum»\n3→OTHER=«pear»\n4#AB:MORE=«fig»\n+5 NEW=«lime»\n\n[Showing lines 1-5 of 9. Use offset=6 to continue.]"},
	{".env", "ENOENT: no such file or directory, access '/srv/.env'"},
	{".env.example", "THING=sandbox22"},
	{"src/secrets/load.ts", "const key = decode64(v1);"},
	{"docs/.env.md", "THING=sandbox22"},
	{"config/master.key", "«0a1b2c»\n"},
	{"/run/secrets/db", "«correct horse battery staple»"},
	{"/run/secrets/db", "«cGx1bXBsdW0=»"},
	{"db_password.txt", "«[x8=k:d»"},
	{"tls.key", "-----BEGIN CERTIFICATE-----\nMIIBfjCCASWgAwIBAgIU\n-----END CERTIFICATE-----"},
	{"/home/a/.aws/credentials", "[default]\nregion = eu-west-1\naws_secret_access_key = «plum»"},
	{"/home/a/.git-credentials", "https://ann:«plum»@example.com"},
	{"/home/a/.pgpass", "# local\ndb:5432:*:app:«plum:pie»"},
	{"/home/a/.netrc", "machine example.com\n  login ann\n  password «plum»"},
	{"/etc/shadow", "root:«$6$ab$cd»:19000:0:99999:7:::\nbin:*:19000:0:99999:7:::"},
	{"/etc/pgbouncer/userlist.txt", `"app" "«plum pie»"`},
	{"/etc/ppp/chap-secrets", "ann * «plum» *"},
	{"/home/a/.composer/auth.json", `{"http-basic": {"example.com": {"username": "ann", "password": "«plum»"}}, "gitlab": {"example.org": "«pear»"}}`},
	{".bundle/config", "---\nBUNDLE_PATH: \"vendor/bundle\"\nBUNDLE_WITHOUT: \"development:test\"\nBUNDLE_GEMS__EXAMPLE__ORG: \"«ci:plum»\""},
	{".npmrc", "registry=https://example.com/\nsave-exact=true\n//example.com/:_authToken=«PlumPie77»"},
	{"terraform.tfstate", `{"type": "random_password", "id": "i-0a1b2c3d4e5f", "size": "t3.micro", "acl": "log-delivery", "result": "«plum»"}`},
	{"k8s/db-secret.yaml", "kind: Secret\nmetadata:\n  name: db2\nstringData:\n  smtp: «plum»\n  conf: |\n    «pear»"},
	{"/proc/1/environ", "HOME=/root\x00EDITOR=vim\x00THING=«PlumPie77»\x00"},
}

func TestSourceOfPath(t *testing.T) {
	for _, c := range storedFiles {
		checkSource(t, c[0], SourceOfCall("read", "", c[0]), c[1])
	}
}

var storedCommands = [][2]string{
	{"echo -n Madeup2026 | base64", "«TWFkZXVwMjAyNg==»"},
	{"echo TWFkZXVwMjAyNg== | base64 -d", "«Madeup2026»"},
	{"echo hello | base64", "aGVsbG8K"},
	{"echo $REDIS_URL", "redis://«Madeup2026»@cache:6379"},
	{`echo "using $DATABASE_URL"`, "using postgres://app:«plum»@db/shop"},
	{"echo $DATABASE_URL", "file:./dev.db"},
	{"cat res/values/secrets.xml", "<?xml version=\"1.0\"?>\n<resources>\n<string name=\"maps\">«plum»</string>\n<string name=\"host\">db</string>"},
	{"cat Secrets.plist", "<key>Maps</key>\n<string>«plum»</string>\n<key>Region</key><string>west</string>"},
	{"cat NuGet.Config", "<add key=\"Username\" value=\"ann\" />\n<add key=\"ClearTextPassword\" value=\"«plum»\" />"},
	{"unzip -p backup.zip app/.env", "THING=«plum»"},
	{"unzip -l backup.zip app/.env", "THING=plum"},
	{"aws s3 cp s3://shop/prod.env -", "THING=«plum»"},
	{"curl $VAULT_ADDR/v1/secret/data/shop", `{"data":{"thing":"«plum»"}}`},
	{"sqlite3 shop.db 'select id, name, password from users'", "1|ann|«Madeup2026»"},
	{"sqlite3 shop.db 'select id, name from users'", "1|Madeup2026"},
	{"terraform output", `network = "vpc-0a1b2c3d"`},
	{"cat .env", "THING=«plum»"},
	{"cd app && sudo -u web head -n 5 .env 2>/dev/null || echo none", "THING=«plum»"},
	{"ssh -i key web 'docker exec app cat /srv/.env'", "THING=«plum»"},
	{`kubectl exec -n shop web -- sh -c "cat /run/secrets/db"`, "«plum»"},
	{"docker exec vault vault kv get -field=smtp secret/shop", "«plum»"},
	{"cd /run/secrets && cat db", "«plum»"},
	{`for f in /run/secrets/*; do echo "== $f"; cat "$f"; done`, "== /run/secrets/db\n«plum»"},
	{"git show HEAD~2:.env", "THING=«plum»"},
	{"git diff", "diff --git a/.env b/.env\n@@ -1 +1 @@\n-THING=«plum»\n+THING=«pear»\ndiff --git a/run.sh b/run.sh\n+THING=fig"},
	{"grep -rn THING .", "./.env:3:THING=«plum»\n./.env.example:3:THING=pear\n./run.sh:1:THING=fig"},
	{"rg THING --hidden", "my-app/.env.local:THING=«plum»\nrun.sh:THING=fig"},
	{"grep THING .env | cut -d= -f2", "«plum»"},
	{"cut -d= -f1 .env", "THING\nOTHER"},
	{"sed 's/=.*//' .env", "THING\nDB_PASSWORD"},
	{"sed 's/=.*/=<set>/' .env", "THING=<set>"},
	{"cat .env | xargs", "PORT=80 THING=«plum» DEBUG=1"},
	{"grep -c THING .env", "1"},
	{"grep .env .gitignore", ".env"},
	{"ls -l .env; wc -l .env", "-rw------- 1 a a 120 Jul 3 .env\n4 .env"},
	{"cat .env > copy; make", "CC=clang"},
	{"cat .env; cat package.json; npm test", "THING=«plum»\n{\n\"name\": \"shop\"\n}\nlimit = twelve\nok"},
	{"cat master.key; ls", "«PlumPie77»\nMakefile\nmain2.go\nsrc"},
	{"cat master.key", "cat: master.key: No such file or directory\n\nCommand exited with code 1"},
	{`Get-Content C:\shop\.env`, "THING=«plum»"},
	{"echo $ADMIN_PASSWORD", "«plum»"},
	{"$env:API_TOKEN", "«plum»"},
	{"echo %API_TOKEN%", "«plum»"},
	{"printenv SHOP_KEY", "«plum»"},
	{"printenv HOME", "/root"},
	{`echo "user $USER has ${DB_PASSWORD}, ok"; date`, "user ann has «plum», ok\nMonday"},
	{`echo "${API_TOKEN:+present} ${#API_TOKEN}"`, "present 40"},
	{`echo "${API_TOKEN:-unset}"`, "unset"},
	{`[ -n "$API_TOKEN" ] && echo fine`, "fine"},
	{`echo $API_TOKEN | docker login --password-stdin`, "Done"},
	{`curl -H "Authorization: $API_TOKEN" example.com`, "Welcome22"},
	{`X=$(op read op://a/b/c); printf 'got %s\n' "$X"`, "got «plum»"},
	{"source .env && echo $THING", "«plum»"},
	{"env | sort", "EDITOR=vim\nPWD=/srv\nSHOP_KEY=«plum»\nTERM=xterm-256color\nTHING=«PlumPie77»"},
	{"env CI=1 make", "THING=PlumPie77"},
	{"docker inspect web", "\"Id\": \"0a1b2c3d4e5f6a7b\",\n\"Env\": [\n\"THING=«PlumPie77»\",\n\"MODE=fast\"\n]"},
	{"vault kv get secret/shop", "== Secret Path ==\nsecret/data/shop\n\n=== Metadata ===\nKey             Value\n---             -----\ncreated_time    2026-01-02T03:04:05Z\nversion         2\n\n== Data ==\nKey     Value\n---     -----\nsmtp    «plum pie»\nport    25"},
	{"vault kv list secret", "Keys\n----\nshop22"},
	{"doppler secrets", "┌───────┬───────┬──────┐\n│ NAME  │ VALUE │ NOTE │\n├───────┼───────┼──────┤\n│ THING │ «plum»  │      │\n│ OTHER │ «pear»  │ ours │"},
	{"heroku config -a shop", "=== shop Config Vars\nTHING:    «plum»\nRACK_ENV: production"},
	{"pass shop/db", "«plum»\nlogin: ann"},
	{"op read op://a/b/c", "[ERROR] 2026/01/02 could not read secret"},
	{"aws --profile x secretsmanager get-secret-value --secret-id db", `{"Name": "db", "SecretString": "{\"host\":\"db\",\"smtp\":\"«plum»\"}"}`},
	{"aws ssm get-parameter --name /a --with-decryption --query Parameter.Value --output text", "«plum»"},
	{"az acr credential show -n shop -o table", "USERNAME    PASSWORD    PASSWORD2\n----------  --------  -------\nshop        «plum»        «pear»"},
	{"kubectl get secret db -o yaml", "apiVersion: v1\ndata:\n  smtp: «cGx1bQ==»\nkind: Secret\nmetadata:\n  name: db\n  resourceVersion: \"123456\"\ntype: Opaque"},
	{"kubectl get secret db -o json | jq -r .data.smtp | base64 -d", "«plum»"},
	{"kubectl get secret db -o json | jq '.data | keys'", "[\n  \"smtp\"\n]"},
	{"kubectl get secrets -o name", "secret/db22"},
	{"kubectl get secrets", "NAME   TYPE     DATA\ndb22   Opaque   2"},
	{"git credential fill", "protocol=https\nhost=example.com\nusername=ann\npassword=«plum»"},
	{"bundle exec rails credentials:show", "aws:\n  region: eu-west-1\n  thing: «plum»"},
	{"terraform output -raw db_password", "«plum»"},
	{"terraform output", "ip = \"10.0.0.1\"\ntier = \"gold\"\ndb_password = <sensitive>"},
	{"openssl rand -hex 4", "«0a1b2c3d»"},
	{`python3 -c "import secrets; print(secrets.token_hex(8))"`, "«0a1b2c3d4e5f6a7b»"},
	{"env | grep SESSION", "SESSION_ID=sc6968a3db48\nSESSION_LOG=/home/a/.x/_s-sc6968a3db48/out.jsonl"},
	{"echo $PGPASSWORD $HOME", "«plum» /root"},
	{"cat $DB_PASSWORD_FILE", "«plum»"},
	{"find . -name .env | xargs cat", "THING=«plum»"},
	{"find . -name .env", "./a22b/.env"},
	{"pass db", "«plum»"},
	{"pass", "Password Store"},
	{"tr -dc a-z0-9 </dev/urandom | head -c 12", "«k3x9q2m7z1w5»"},
	{"cat ann_accessKeys.csv", "Access key ID,Secret access key\nABC,«plum»"},
	{"wp config get DB_PASSWORD", "«plum»"},
	{"git config user.name", "ann"},
	{"curl -s example.com/login | jq -r .access_token", "«plum»"},
	{"jq .usage.totalTokens run.json", "1234567"},
	{"grep db_password app.ini | cut -d= -f2", "«PlumPie77»"},
	{"grep -rn password src | cut -d: -f1", "src/Login22"},
	{"terraform output -raw thing", "«PlumPie77»"},
	{"gh auth status -t", "github.com\n  - Active account: true\n  - Token: «plum»"},
	{"infisical secrets; git status", "│ SECRET NAME │ SECRET VALUE │ SECRET TYPE │\n│ THING │ «plum» │ shared │\nOn branch main"},
	{"env", "BOOT=543c451a-0000-41f1-a9f2-cb2ecfbff4d5"},
	{"git grep -h .env; rg -t ts process.env src", "MODE2=fast"},
	{strings.Repeat("sudo ", 500) + "cat .env.none > x", "THING=plum"},
	{"gh auth token --help", "Prints"},
}

func TestSourceOfCommand(t *testing.T) {
	for _, c := range storedCommands {
		checkSource(t, c[0], SourceOfCall("bash", c[0], ""), c[1])
	}
}

func TestSourceOfOtherTools(t *testing.T) {
	for _, c := range [][3]string{
		{"grep", ".", ".env:2: THING=«plum»\n.env-3- OTHER=«pear»\nrun.sh:1: THING=fig"},
		{"ls", "/run/secrets/db", "plum22"},
		{"write", "master.key", "Successfully wrote 12 bytes to master.key"},
		{"mcp__vault__read_secret", "", `{"path": "shop", "smtp": "«plum»"}`},
		{"mcp__vault__list_secrets", "", "shop22"},
	} {
		checkSource(t, c[0], SourceOfCall(c[0], "", c[1]), c[2])
	}
}

func FuzzSource(f *testing.F) {
	for _, c := range storedCommands {
		f.Add(c[0], c[1])
	}
	for _, c := range storedFiles {
		f.Add("cat "+c[0], c[1])
	}
	f.Fuzz(func(t *testing.T, command, output string) {
		end := 0
		for _, m := range SourceOfCommand(command).Find(output) {
			if m.Start < end || m.End <= m.Start || m.End > len(output) {
				t.Fatalf("%+v follows %d in %d bytes", m, end, len(output))
			}
			end = m.End
		}
	})
}

func BenchmarkSourceOfOrdinaryCommand(b *testing.B) {
	for b.Loop() {
		SourceOfCommand("cd /srv/shop && git status --short && npm test -- src/cart.test.ts 2>&1 | tail -20")
	}
}
