package redact

import "strings"

// shape says what has to follow a prefix.
type shape uint8

const (
	slug         shape = iota // letters, digits, - and _; the prefix alone is telling
	dotted                    // the same, and dots
	encoded                   // base64
	generated                 // a slug that reads as random: the prefix also occurs in names
	segmented                 // the same, and dots
	upper                     // capitals and digits
	webhook                   // a URL path
	jwt                       // three or more dotted parts
	bearer                    // an HTTP token
	basic                     // base64 of user:password
	namePart                  // the rest of a name that may be a secret's
	identified                // the rest of SQL's IDENTIFIED BY
	program                   // the arguments of a command in feeds
	login                     // arguments, the last of them a password
	signIn                    // a user and a password, in a sentence
	passwordHash              // a salt and a hash
	botToken                  // the key of a Telegram bot
	encodedKey                // a PEM block in base64
	netrc                     // a user, then "password" and its value
	keyArmour                 // the rest of a BEGIN or END line
	keyContent                // the first bytes of a private key
)

// prefix is a text of at least three bytes that announces a secret.
type prefix struct {
	text  string
	shape shape
	min   uint8 // bytes that must follow; well under the vendor's length, as those change
}

var prefixes = [...]prefix{
	{"PRIVATE KEY", keyArmour, 0}, {"b3BlbnNzaC1rZXktdjE", keyContent, 0},
	{"eyJ", jwt, 0}, {"login ", netrc, 0}, {"Basic ", basic, 0},
	{"Bearer ", bearer, 0}, {"bearer ", bearer, 0}, {"BEARER ", bearer, 0}, {"Bearer\t", bearer, 0},
	{"LS0tLS1CRUdJTi", encodedKey, 0}, {":AA", botToken, 0},
	{"IDENTIFIED ", identified, 0}, {"identified ", identified, 0},
	{"login(", login, 0}, {"getConnection(", login, 0}, {"changeUserPassword(", login, 0},
	{"og in ", signIn, 0}, {"ogin ", signIn, 0}, {"ogin:", signIn, 0}, {"ign in ", signIn, 0}, {"gged in ", signIn, 0},
	{"redentials", signIn, 0}, {"creds", signIn, 0},
	{"$apr1$", passwordHash, 0}, {"$2a$", passwordHash, 0}, {"$2b$", passwordHash, 0}, {"$2y$", passwordHash, 0},
	{"$5$", passwordHash, 0}, {"$6$", passwordHash, 0}, {"$y$", passwordHash, 0}, {"$argon2", passwordHash, 0}, {"{SHA}", passwordHash, 0},

	// Parts of the names that roleOf knows
	{"pass", namePart, 0}, {"Pass", namePart, 0}, {"PASS", namePart, 0}, {"pwd", namePart, 0}, {"Pwd", namePart, 0}, {"PWD", namePart, 0},
	{"_pw", namePart, 0}, {"_PW", namePart, 0}, {"tpw", namePart, 0}, {"dpw", namePart, 0}, {"psk", namePart, 0}, {"PSK", namePart, 0},
	{"cret", namePart, 0}, {"CRET", namePart, 0}, {"oken", namePart, 0}, {"OKEN", namePart, 0}, {"_PAT", namePart, 0}, {"SALT", namePart, 0},
	{"key", namePart, 0}, {"Key", namePart, 0}, {"KEY", namePart, 0}, {"auth", namePart, 0}, {"Auth", namePart, 0}, {"AUTH", namePart, 0},
	{"cred", namePart, 0}, {"Cred", namePart, 0}, {"CRED", namePart, 0},

	// Anthropic, OpenAI, OpenRouter, and the many that copy OpenAI's form
	{"sk-ant-", slug, 16}, {"sk-proj-", slug, 16}, {"sk-svcacct-", slug, 16}, {"sk-admin-", slug, 20},
	{"sk-or-v1-", slug, 16}, {"sk-", generated, 20}, {"sk_", generated, 24},
	// Groq, xAI, Hugging Face, Perplexity, Replicate, NVIDIA, Fireworks, Together, Tavily, Pinecone, LangSmith
	{"gsk_", slug, 20}, {"xai-", generated, 20}, {"hf_", generated, 20}, {"pplx-", generated, 20},
	{"r8_", generated, 24}, {"nvapi-", slug, 24}, {"fw_", generated, 20}, {"tgp_v1_", slug, 20},
	{"tvly-", slug, 20}, {"pcsk_", slug, 20}, {"lsv2_", slug, 20},
	// GitHub, GitLab, Atlassian
	{"ghp_", slug, 16}, {"gho_", slug, 20}, {"ghu_", slug, 20}, {"ghs_", dotted, 30}, {"ghr_", slug, 20},
	{"github_pat_", slug, 20}, {"glpat-", dotted, 16}, {"glptt-", dotted, 16}, {"gldt-", dotted, 16},
	{"glrt-", dotted, 16}, {"glcbt-", dotted, 16}, {"gloas-", dotted, 16}, {"glagent-", dotted, 16},
	{"ATATT3", encoded, 30}, {"ATBB", generated, 24},
	// AWS, Google
	{"AKIA", upper, 16}, {"ASIA", upper, 16}, {"ABIA", upper, 16}, {"ACCA", upper, 16},
	{"ABSKQmVkcm9ja", encoded, 20}, {"bedrock-api-key-", encoded, 40}, {"IQoJb3JpZ2lu", encoded, 40},
	{"AIza", slug, 28}, {"ya29.", dotted, 20}, {"GOCSPX-", slug, 16}, {"1//0", generated, 30},
	// Slack, Discord
	{"xoxb-", slug, 16}, {"xoxp-", slug, 16}, {"xoxa-", slug, 16}, {"xoxr-", slug, 16}, {"xoxs-", slug, 16},
	{"xoxc-", slug, 16}, {"xoxd-", encoded, 16}, {"xoxe-", slug, 16}, {"xapp-1-", slug, 16},
	{"hooks.slack.com/", webhook, 30}, {"discord.com/api/webhooks/", webhook, 30},
	{"discordapp.com/api/webhooks/", webhook, 30}, {"api.telegram.org/bot", webhook, 30},
	{"hooks.zapier.com/hooks/", webhook, 16}, {"webhook.office.com/", webhook, 30},
	// Stripe, Square, Shopify
	{"sk_live_", slug, 12}, {"sk_test_", slug, 20}, {"rk_live_", generated, 12}, {"rk_test_", generated, 16},
	{"whsec_", encoded, 20}, {"sq0atp-", slug, 16}, {"sq0csp-", slug, 16},
	{"shpat_", slug, 20}, {"shpss_", slug, 20}, {"shpca_", slug, 20}, {"shppa_", slug, 20},
	// npm, PyPI, RubyGems, Docker
	{"npm_", generated, 24}, {"pypi-Ag", slug, 20}, {"pypi-", generated, 30}, {"rubygems_", generated, 30},
	{"dckr_pat_", slug, 16}, {"dckr_oat_", slug, 16},
	// DigitalOcean, Vault, Doppler, Pulumi, Netlify, Vercel, Supabase, PlanetScale, Tailscale, Databricks
	{"dop_v1_", slug, 20}, {"doo_v1_", slug, 20}, {"dor_v1_", slug, 20}, {"hvs.", generated, 20},
	{"hvb.", generated, 20}, {"dp.pt.", dotted, 30}, {"dp.st.", dotted, 30}, {"pul-", generated, 30},
	{"nfp_", generated, 24}, {"vck_", generated, 20}, {"vcp_", generated, 20}, {"sbp_", generated, 24},
	{"sb_secret_", slug, 16}, {"pscale_", segmented, 24}, {"tskey-", generated, 20}, {"dapi", generated, 32},
	// SendGrid, Brevo, Linear, Notion, Figma, Postman, Grafana, Sentry, New Relic, age, 1Password
	{"SG.", segmented, 30}, {"xkeysib-", slug, 30}, {"lin_api_", slug, 20}, {"ntn_", generated, 30},
	{"figd_", slug, 24}, {"PMAK-", slug, 24}, {"glsa_", slug, 24}, {"glc_", generated, 30},
	{"sntrys_", encoded, 30}, {"sntryu_", slug, 30}, {"NRAK-", slug, 20},
	{"AGE-SECRET-KEY-1", slug, 30}, {"ops_eyJ", encoded, 30},
}

// prefixed examines what follows p, found at start.
func (sc *scanner) prefixed(p *prefix, start int) {
	body := start + len(p.text)
	switch p.shape {
	case keyArmour:
		sc.privateKey(start, body)
	case keyContent:
		if start >= sc.keyEnd {
			sc.addKey(start, keyBodyEnd(sc.s, skip(sc.s, start, isBase64)))
		}
	case jwt:
		sc.jwt(start)
	case bearer:
		sc.bearer(body)
	case basic:
		sc.basic(body)
	case namePart:
		sc.mention(start)
	case identified:
		sc.identified(body)
	case program:
		sc.program(strings.TrimSpace(p.text), start)
	case login:
		sc.lastArgument(body - 1)
	case signIn:
		sc.signIn(body)
	case passwordHash:
		sc.passwordHash(start, body)
	case botToken:
		sc.botToken(start)
	case encodedKey:
		sc.encodedKey(start)
	case netrc:
		sc.netrc(start, body)
	default:
		sc.vendorToken(p, start, body)
	}
}

func (s shape) allows(c byte) bool {
	switch s {
	case dotted, segmented:
		return isDotted(c)
	case encoded:
		return isSlug(c) || isBase64(c)
	case upper:
		return isUpper(c) || isDigit(c)
	case webhook:
		return isSlug(c) || oneOf(c, "/:@")
	default:
		return isSlug(c)
	}
}

func (sc *scanner) vendorToken(p *prefix, start, body int) {
	if body < sc.tokenEnd {
		return
	}
	s := sc.s
	end := skip(clip(s, body, window), body, p.shape.allows)
	text := s[body:end]
	if len(text) < int(p.min) || filler(text) {
		return
	}
	couldBeChance := all(p.text, isBase64) && p.shape != encoded
	if couldBeChance && inBlob(s, start, end) {
		return
	}
	switch p.shape {
	case generated, segmented, webhook:
		// After other letters the prefix may be the end of a word, as in task-<hash>.
		endOfWord := isLetter(at(s, start-1)) && (!some(text, isUpper) || !random(text, 20))
		if endOfWord || !random(text, 12) {
			return
		}
	case upper:
		embedded := isLower(at(s, end)) && isBase64(at(s, start-1))
		if len(text) > 16 && (embedded || all(text, isUpper)) {
			return
		}
	default:
		if wordy(text) {
			return
		}
	}
	end = skipBack(s, skip(s, end, p.shape.allows), len(text), func(c byte) bool { return c == '.' })
	if p.shape == webhook {
		start = body
	}
	sc.add(start, end, VendorToken)
	sc.tokenEnd = end
}

// inBlob reports whether s[start:end] lies within base64 data, where any short
// prefix turns up by chance.
func inBlob(s string, start, end int) bool {
	const reach = 64
	from, to := skipBack(s, start, reach, isBase64), skip(clip(s, end, reach), end, isBase64)
	return from < start && to-from > 2*reach && strings.ContainsAny(s[from:to], "+/")
}

// wordy reports whether s is a name made of several short words, as in
// ghp_your_token_goes_here.
func wordy(s string) bool {
	words := 0
	for i := 0; i < len(s); i++ {
		end := skip(s, i, isAlnum)
		if end-i > 12 || end-i > 5 && some(s[i:end], isDigit) {
			return false
		}
		words, i = words+1, end
	}
	return words > 2 && (!some(s, isUpper) || !some(s, isLower))
}

// jwt matches a JSON Web Token: dotted parts, the first of them base64 of {".
func (sc *scanner) jwt(start int) {
	if start < sc.headerEnd {
		return
	}
	s := sc.s
	sc.headerEnd = skip(s, start, isSlug)
	if sc.headerEnd-start < 10 || at(s, sc.headerEnd) != '.' {
		return
	}
	end := skipBack(s, skip(s, start, isDotted), window, func(c byte) bool { return c == '.' })
	rest := s[sc.headerEnd:max(end, sc.headerEnd)]
	if strings.HasPrefix(rest, ".eyJ") || strings.Count(rest, ".") >= 2 && len(rest) > 20 {
		sc.add(start, end, JWT)
	}
	sc.headerEnd = max(end, sc.headerEnd)
}
