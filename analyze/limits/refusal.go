package limits

import (
	"regexp"
	"strings"
	"sync"
	"time"
)

// Kind is what a provider refused a request for.
type Kind string

// The kinds of limit.
const (
	Plan   Kind = "plan"   // an allowance, which comes back with time
	Credit Kind = "credit" // money
	Rate   Kind = "rate"   // a throttle
)

// A Refusal is what a provider's error message says about a limit.
type Refusal struct {
	Kind Kind
	// Vague is set when the provider words a throttle in the same way. See KindAfter.
	Vague bool
	// ResetsAt is zero unless the message tells an instant.
	ResetsAt time.Time
	// ResetWords is a date or time of reset that cannot be placed, as for want of a zone.
	ResetWords string
	// Span is the length of the limit's window, or 0 if the message names none of an hour
	// or more. A month is 30 days. Of several windows it is the shortest.
	Span time.Duration
	// Sentence is the message without its status and JSON wrapping. It is neither masked nor cut.
	Sentence string
}

// longestThrottle is where Pi, too, stops taking a wait for a throttle's.
const longestThrottle = 5 * time.Minute

// KindAfter is the kind of a refusal after which the provider was seen to answer within wait.
func (r Refusal) KindAfter(wait time.Duration) Kind {
	if r.Vague && wait <= longestThrottle {
		return Rate
	}
	return r.Kind
}

// ReadRefusal reads the error message of a request to provider that failed at the given time, which is zero
// if unknown. It returns false for an error that is no limit, such as an overload, an overflow or a bad key.
func ReadRefusal(provider, message string, at time.Time) (Refusal, bool) {
	s := unwrapRefusal(message)
	if !s.hintsAtLimit() {
		return Refusal{}, false
	}
	reset := readReset(s.whole, at)
	r := Refusal{ResetsAt: reset.at, ResetWords: reset.words, Span: s.span(), Sentence: s.sentence}
	r.Kind, r.Vague = s.kind(provider, r.Span, reset)
	if r.Kind == "" {
		return Refusal{}, false
	}
	return r, true
}

// refusalPattern compiles on first use, so that other commands pay nothing.
func refusalPattern(alternatives ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(strings.Join(alternatives, "|")) })
}

// refusalHints has a part of every wording below. It spares most other errors the patterns.
var refusalHints = strings.Fields(`limit quota usage allowance alloca credit balance fund budget spend bill pay top recharge arrear
	exhaust exceed throttl many quick slow concurren frequen premium expired ended lapsed standing out used 1308 1310 套餐 额 限 费 用量 充值 频 并发 速率 过多`)

func (s said) hintsAtLimit() bool {
	for _, hint := range refusalHints {
		if strings.Contains(s.words, hint) {
			return true
		}
	}
	return s.status == "429" || s.status == "402"
}

const (
	saidMoney = `(credits?|balance|funds|budget|wallet)\b`
	saidGone  = `(exceed|exhaust|deplet|reach|used up|used all|run out|ran out|out of|hit\b)`
)

// The wordings, in lower case and with spaces for hyphens and underscores.
var (
	// These sound like limits: a model that the plan never had, a bound on one request or on a disk, a failed check.
	saidLookalike = refusalPattern(`not (available|included|supported) (on|in|for|with) [^.]{0,30}\b(plan|subscription|tier|quota)\b`,
		`(plan|subscription) does not (yet )?(include|support)`, `(disk|storage) quota`, `quota project`,
		`(thinking|reasoning|token|context|retry) budget|budget tokens`, `context (length|window|size|limit)|time limit`, `(failed|unable) to (check|fetch|verify|read)`, `套餐暂未开放`)
	// Money must be said to be gone, since allowances and throttles also offer credit for sale.
	saidNoMoney = refusalPattern(`(insufficient|not enough|\bno|negative|low|(n't|not) have (any|enough|sufficient)|(requires?|needs?) more) (\w+ ){0,2}`+saidMoney,
		saidGone+`\w* (\w+ ){0,4}`+saidMoney, saidMoney+` (\w+ ){0,4}(too low|insufficient|not enough|empty|zero|negative|expired|`+saidGone+`)`,
		`(spend|spending|billing|cost|credit|budget|hard|\bkey) (limit|cap)`, `specified (\w+ )?api usage limit`, `(organization|project) usage limit exceeded`,
		`(out of|draws? from your) extra usage`, `extra usage is required`, `arrear|overdue|past due|in good standing|valid credit card|balance is \$? \d`,
		`(plan|package|subscription|trial) (has |is )?(expired|ended|lapsed)|套餐已到期`, `insufficient user quota|quota is not enough`,
		`余额(不足|已?[用耗])|欠费|(账户|用户|令牌)额度(不足|已用尽)`)
	// OpenAI means money by these words. Google and Alibaba use them for any quota.
	saidUnpaidQuota = refusalPattern(`insufficient quota`, `exceeded your current quota`)
	saidOtherQuota  = refusalPattern(`google|gemini|vertex|qwen|alibaba|dashscope|resource exhausted|allocated quota|free tier`)

	saidLimit       = refusalPattern(`limit|quota|allowance|allocation|too many|\bcap\b|上限|限额|额度|配额|限制`)
	saidHit         = refusalPattern(saidGone, `\bover\b|too many|rate ?limit|[达超完尽]`)
	saidShortWindow = refusalPattern(`(per|a|each|every|/) ?(min|minute|sec|second)\b`, `per(minute|second)`, `\b([io]?tpm|rpm|rps|qps|qpm)\b`,
		`concurren|parallel requests`, `每分钟|每秒|并发`)
	saidAllowance = refusalPattern(`usage ?(limit|cap\b|quota)`, `allowance`, `(plan|subscription|session|tier|trial|message)('s)? (limit|quota|cap\b)`,
		`(hit|reached) your limit`, `out of (free )?(messages|requests|prompts)`, `\. 13(08|10)\b`, // z.ai's codes
		`\b(plan|subscription|free tier|trial)\b[^.]{0,30}(exhausted|used up|r[ua]n out)`,
		saidGone+`\w* (\w+ ){0,3}(premium requests|usage\b)`, `usage (\w+ ){0,3}`+saidGone, `(使用|用量|套餐)量?(已达)?(上限|限额)`)
	// Some providers send these with 429, or with the code of a throttle.
	saidOtherFault = refusalPattern(`overload|busy|high (demand|traffic|load)|at capacity|no capacity|(model|tier) capacity|unavailable`,
		`context (length|window|size)|too long|maximum context`, `(invalid|incorrect|expired) (x )?(api key|token)|unauthorized`, `访问量过大|负载|繁忙`)
	saidQuota = refusalPattern(saidGone+`[^.]{0,40}quota`, `quota[^.]{0,40}`+saidGone, `\bno (\w+ )?quota`, `exhausted your capacity`,
		`your account's rate limit`, // Anthropic, to a subscriber
		`(额度|配额|限额).{0,6}(用完|用尽|耗尽|不足|超)|(超出|超过|达到).{0,10}(额度|配额|限额)`)
	saidThrottle = refusalPattern(`rate ?limit|request limit|throttl|too many requests|too many tokens, please wait|too (quickly|frequent)|slow down|limiting requests|resource (has been )?exhausted`,
		`限流|频率|频繁|速率|请求过多`)
	saidPayment = refusalPattern(`payment (is )?required|(add|no|valid) (a )?payment method|billing (error|issue|details|not active)|top up|recharge|(add|buy|purchase) (more )?(credits|funds)|充值`)
)

// kind goes from the most telling words to the least, and to the status last: providers
// refuse an empty account with 400, 402, 403 or 429, and send 429 when they are overloaded.
func (s said) kind(provider string, span time.Duration, reset resetTime) (kind Kind, vague bool) {
	has := func(wording func() *regexp.Regexp) bool { return wording().MatchString(s.words) }
	unpaid, limit := has(saidUnpaidQuota), has(saidLimit)
	brief := reset.told && reset.wait <= longestThrottle
	switch {
	case has(saidLookalike):
		return "", false
	case span > 0 && s.opensWithAllowance():
		return Plan, false
	case has(saidNoMoney), unpaid && span == 0 && !saidOtherQuota().MatchString(provider+" "+s.words):
		return Credit, false
	case span > 0 && (limit && has(saidHit) || s.status == "429" && !has(saidOtherFault)) && (!brief || !has(saidShortWindow)):
		return Plan, false
	case (limit || s.status == "429") && has(saidShortWindow):
		return Rate, false
	case has(saidAllowance):
		// Pi words every 429 of Codex so, and only an allowance comes with a time.
		return Plan, !reset.told && strings.Contains(s.words, "hit your chatgpt usage limit")
	case has(saidOtherFault):
		return "", false
	case unpaid || has(saidQuota) && !strings.Contains(s.words, "check quota"):
		if brief {
			return Rate, false
		}
		return Plan, !reset.told && s.status != "402"
	case (limit || s.status == "429") && reset.wait >= time.Hour:
		return Plan, false
	case has(saidThrottle):
		return Rate, false
	case has(saidPayment), s.status == "402":
		return Credit, false
	case s.status == "429":
		return Rate, false
	}
	return "", false
}

// opensWithAllowance is whether an allowance is named before any lack of money, which would only have paid for more.
func (s said) opensWithAllowance() bool {
	allowance, money := saidAllowance().FindStringIndex(s.words), saidNoMoney().FindStringIndex(s.words)
	return allowance != nil && (money == nil || allowance[0] < money[0])
}
