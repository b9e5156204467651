package limits

import (
	"regexp"
	"slices"
	"sync"

	"piscope/analyze"
	"piscope/analyze/review"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// Result is the limits that were hit, and where each provider stands.
type Result struct {
	// Hits is the latest first. A limit on the rows applies to throttles and to the rest apart.
	Hits []Hit `json:"hits"`
	// HitCount leaves out throttles, which Throttles counts by provider. Both ignore a limit on the rows.
	HitCount  int         `json:"hitCount"`
	Throttles []Throttled `json:"throttles"`
	Providers []Standing  `json:"providers"`
	// Untold counts the failed requests whose error has no text, and so may have been limits.
	Untold int `json:"errorsWithoutText"`
}

// SpanSource says where the length of a span came from.
type SpanSource string

// The sources of a span. Only SpanNamed is known to be the provider's window.
const (
	SpanGiven   SpanSource = "flag"
	SpanNamed   SpanSource = "message"
	SpanDefault SpanSource = "default"
)

// Use is some requests and their spend.
type Use struct {
	Requests int64 `json:"requests"`
	analyze.Spend
}

// ByCost reports whether most of the tokens have a price, so that dollars are a fair measure.
func (u *Use) ByCost() bool {
	return u.Cost > 0 && !u.MostlyUnpriced()
}

// part is a share of u, by its measure.
func (u *Use) part(tokens float64, cost analyze.Dollars) Part {
	p := Part{Tokens: int64(tokens + 0.5), Cost: cost, Share: tokens / float64(max(u.Tokens.Total, 1))}
	if u.ByCost() {
		p.Share = float64(cost / u.Cost)
	}
	return p
}

// A Hit is a provider's refusals with no answer from it between them, in any session.
type Hit struct {
	Provider string `json:"provider"`
	Kind     Kind   `json:"kind"`
	// Time is that of the first refusal. Position, Model and Message are those of the one that tells most.
	Time int64 `json:"timestamp" null:"zero"`
	record.Position
	Model string `json:"model"`
	// Message is masked. A throttle has none.
	Message  string `json:"message" null:"zero"`
	Attempts int    `json:"attempts"`
	// SessionCount is how many sessions were refused.
	SessionCount int   `json:"sessionCount"`
	ResetsAt     int64 `json:"resetsAt" null:"zero"`
	// ResetWords is a reset as the message has it, if that names no instant.
	ResetWords string `json:"resetWords" null:"zero"`
	// AnsweredAt is the provider's next answer, by the model AnsweredBy. It may have been ready sooner.
	AnsweredAt int64  `json:"answeredAt" null:"zero"`
	AnsweredBy string `json:"answeredBy" null:"zero"`
	// Elsewhere is what other providers were used for, from the hit to ElsewhereUntil: the
	// answer or the reset, whichever came first. With neither, it runs to the end of the input.
	Elsewhere      []ProviderUse `json:"elsewhere"`
	ElsewhereUntil int64         `json:"elsewhereUntil" null:"zero"`
	SpanMs         int64         `json:"spanMs"`
	SpanFrom       SpanSource    `json:"spanFrom"`
	// Used is the provider's spend in the span before the hit, whatever the filters. It is nil if the hit has no time.
	Used *Use `json:"used"`
	// UsedOn is nil for a throttle, and if nothing was used.
	UsedOn *UsedOn `json:"usedOn"`
}

// Start is the first instant of the span before the hit.
func (h *Hit) Start() int64 { return max(h.Time-h.SpanMs, 1) }

// ProviderUse is what one provider was used for.
type ProviderUse struct {
	Provider string `json:"provider"`
	Use
}

// UsedOn divides a hit's Used in four ways, which overlap. Each list has its largest part first.
type UsedOn struct {
	// RankedBy is the measure of each share: "cost", or "tokens" if most have no price.
	RankedBy analyze.Measure `json:"rankedBy"`
	// Sessions and Struggles are the ten largest. The counts and Struggling cover all.
	Sessions     []SessionPart `json:"sessions"`
	SessionCount int           `json:"sessionCount"`
	// Content is an estimate, as why makes it.
	Content       []ContentPart  `json:"content"`
	CacheLoss     Part           `json:"cacheLoss"`
	Struggles     []StrugglePart `json:"struggles"`
	StruggleCount int            `json:"struggleCount"`
	Struggling    Part           `json:"struggling"`
}

// A Part is some of a hit's Used. Cost leaves out unpriced tokens.
type Part struct {
	Tokens int64           `json:"tokens"`
	Cost   analyze.Dollars `json:"cost"`
	Share  float64         `json:"share"`
}

// A SessionPart is what one session used within the span.
type SessionPart struct {
	ID        string `json:"sessionId"`
	Name      string `json:"name" null:"zero"`
	Workspace string `json:"workspace" null:"zero"`
	File      string `json:"file"`
	Part

	Source *record.Session `json:"-"`
}

// A ContentPart is what one kind of content took. Only a tool's results and arguments have a Name.
type ContentPart struct {
	Kind analyze.ItemKind `json:"kind"`
	Name string           `json:"name" null:"zero"`
	Part
}

// A StrugglePart is what one struggle used within the span.
type StrugglePart struct {
	record.Position
	Kind     review.StruggleKind `json:"kind"`
	Obstacle string              `json:"obstacle"`
	Part

	Source *record.Session `json:"-"`
}

// Throttled counts one provider's throttles, and the refusals that they held.
type Throttled struct {
	Provider string `json:"provider"`
	Count    int    `json:"count"`
	Attempts int    `json:"attempts"`
	Latest   int64  `json:"latest" null:"zero"`
}

// A Standing is a provider's recent use beside its earlier hits. It does not say what remains.
type Standing struct {
	Provider string `json:"provider"`
	// SpanMs is that of its latest hit on an allowance, and Used its spend in the span that ends now.
	SpanMs int64 `json:"spanMs"`
	Used   Use   `json:"used"`
	// Earlier counts its hits on an allowance with that span and some use in it. Least and Most are their Used, by tokens.
	Earlier int  `json:"earlierHits"`
	Least   *Use `json:"leastAtHit"`
	Most    *Use `json:"mostAtHit"`
	// RefusedAt is the time of a hit, other than a throttle, that no answer has followed. ResetsAt is that hit's.
	RefusedAt int64 `json:"refusedAt" null:"zero"`
	ResetsAt  int64 `json:"resetsAt" null:"zero"`
}

// Quotes visits each text of r that a session wrote, with its file.
func (r *Result) Quotes(text, name func(file, text string)) {
	for i := range r.Hits {
		h := &r.Hits[i]
		text(h.File, h.Message)
		on := analyze.OrZero(h.UsedOn)
		for _, s := range on.Sessions {
			name(s.File, s.Name)
		}
		for _, s := range on.Struggles {
			text(s.File, s.Obstacle)
		}
	}
}

// accountID matches what may name an account in an error: an address, a UUID, a prefixed id, a long number or hash, or a quoted owner.
var accountID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(accountPattern) })

const accountPattern = `(?i)[\w.+-]+@[\w-]+\.[\w.-]*\w|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b` +
	`|\b(?:org|user|acct|account|proj|project|team|ws|wrk|wrkspc|ak|cus)[-_](?:[a-z]*\d[\w-]*|[a-z0-9]{16,})|\b\d{10,}\b|\b[0-9a-f]{20,}\b` +
	`|\b(?:projects|workspaces?|teams?|keys|organizations|accounts)/[\w-]{6,}` +
	"|\\b((?:organi[sz]ation|account|project|team|user)(?: id)?:? )(?:[`'\"][^`'\"]+[`'\"]|[\\w-]*\\d{4}[\\w-]*)"

func withoutAccounts(message string) string {
	return accountID().ReplaceAllString(message, "${1}[account]")
}

// Mask takes secrets and account ids out of the messages, and then cuts them. A result is not fit to show before.
func (r *Result) Mask(mask *redact.Redactor) {
	const runes = 240
	for i := range r.Hits {
		h := &r.Hits[i]
		h.Message = mask.Preview(withoutAccounts(mask.Preview(h.Message, 0)), runes)
	}
}

// limit keeps the latest n throttles and the latest n other hits, or all with 0.
func (r *Result) limit(n int) {
	seen := map[bool]int{}
	r.Hits = slices.DeleteFunc(r.Hits, func(h Hit) bool {
		seen[h.Kind == Rate]++
		return n > 0 && seen[h.Kind == Rate] > n
	})
}
