package limits_test

import (
	"strings"
	"testing"
	"time"

	"piscope/analyze/limits"
)

var refusedAt = time.Date(2026, 7, 6, 9, 0, 0, 0, time.UTC) // 1783328400

func TestRefusalKinds(t *testing.T) {
	// A question mark stands for Vague.
	for want, messages := range map[string][]string{
		"plan": {
			"You have hit your ChatGPT usage limit (pro plan). Try again in ~2 min.",
			"Codex error: The usage limit has been reached",
			`{"error":{"type":"usage_limit_reached"},"headers":{"X-Codex-Credits-Balance":"0"}}`,
			`OpenAI API error (429): {"code":"subscription_sharing_usage_limit_exceeded","message":"No."}`,
			`402 {"error":{"message":"You have no quota","code":"quota_exceeded"}}`,
			"429 Sorry, that is over your weekly rate limit.",
			"429 You are rate-limited. Please wait 31 hours 4 minutes.",
			"429 Monthly usage limit reached. To go on now, enable usage from your available balance.",
			`429 {"error":{"type":"FreeUsageLimitError","message":"Rate limit exceeded."}}`,
			"403 You've reached your usage limit for this billing cycle. Purchase extra usage to go on.",
			"You’ve hit your usage limit. Buy more credits or come back later.",
			"429 Rate limit exceeded: free-models-per-day. Add 10 credits for more.",
			"429 Rate limit reached for model m on tokens per day (TPD). See https://example.com/billing",
			"Throttling error: Too many tokens per day, please wait.",
			"429 you have reached your session usage limit",
			"429 week allocated quota exceeded.",
			"429 You have used up your daily free allocation.",
			"You have exhausted your capacity on this model. Your quota will reset after 3h2m.",
			`{"error":{"code":429,"message":"You exceeded your current quota, please check your plan and billing details.","status":"RESOURCE_EXHAUSTED","details":[{"quotaId":"RequestsPerMinute"},{"quotaId":"RequestsPerDayPerProject"}]}}`,
			"You have used all your premium requests.",
			"429 已达到 5 小时的使用上限。",
			"429 今日调用额度已用完",
			"429 Usage limit reached for the past 5 hours. Insufficient balance for extra usage.",
			"403 The free tier of this model has been exhausted.",
			"You're out of messages until 4 PM.",
			`429 {"error":{"code":"1308"}}`,
			`429 {"message":"Every account is cooling down","reset_seconds":7200}`,
		},
		"plan?": {
			"You have hit your ChatGPT usage limit.",
			"429 quota exceeded\n",
			`429 {"error":{"type":"rate_limit_error","message":"This request would exceed your account's rate limit."}}`,
			`{"error":{"code":429,"message":"You exceeded your current quota, please check your plan and billing details.","status":"RESOURCE_EXHAUSTED"}}`,
			`429 {"code":"insufficient_quota","message":"Allocated quota exceeded."}`,
		},
		"credit": {
			`400 {"error":{"type":"invalid_request_error","message":"Your credit balance is too low"}}`,
			`429 {"error":{"type":"rate_limit_error","message":"That would exceed your account's monthly spend limit."}}`,
			"400 Third-party apps now draw from your extra usage, not your plan limits.",
			"400 You have reached your specified API usage limits.",
			`OpenAI API error (429): {"code":"insufficient_quota","message":"No."}`,
			"429 You exceeded your current quota, please check your plan and billing details.",
			"402 This request requires more credits, or fewer max_tokens.",
			"403 Key limit exceeded (daily limit).",
			"401 Insufficient balance.",
			"429 Your account is suspended due to insufficient balance, please recharge",
			"403 Your team has used all available credits.",
			"403 Your team doesn't have any credits yet.",
			"402 You have depleted your monthly included credits.",
			"400 Budget has been exceeded! Current cost: 10.2",
			"Your prepayment credits are depleted.",
			`400 {"code":"Arrearage","message":"Access denied."}`,
			"402 status code (no body)",
			"429 Your coding plan has expired and is unavailable until you renew it.",
			"429 Account balance is -0.02 USD",
			"429 余额不足或无可用资源包，请充值。",
		},
		"rate": {
			"Too many tokens, please wait before trying again.",
			"429 status code (no body)",
			"You are being throttled",
			"429 Rate limit reached: 60 requests per minute and 1000 per day. Retry in 2s.",
			"The server is limiting requests (not your usage limit)",
			`429 {"error":{"type":"rate_limit_error","message":"Over your organization's 30,000 input tokens per minute."}}`,
			"429 Rate limit reached on requests per min (RPM). Add a payment method to raise it.",
			"429 Too many requests. Upgrade to Pro for a higher daily limit.",
			"413 Request too large on tokens per minute (TPM): Limit 6000",
			`{"error":{"code":429,"message":"Resource has been exhausted (e.g. check quota).","status":"RESOURCE_EXHAUSTED"}}`,
			"429 Quota exceeded for aiplatform.googleapis.com/requests_per_minute_per_project",
			"You have exhausted your capacity on this model. Your quota will reset after 8s.",
			"429 You have exceeded the token rate limit of your S0 pricing tier. Retry after 60 seconds. To raise the quota, ask.",
			"Throttling error: Too many tokens, please wait before trying again.",
			"429 Free credits temporarily have rate limits in place.",
			"429 High concurrency usage of this API, please reduce concurrency",
			"Request rate increased too quickly.",
			"Rate limit exceeded. Try again in 10 minutes.",
			"您的账户已达到速率限制，请控制请求频率",
		},
		"": {
			"", "Connection error.", "Request timed out after 429 ms", "529 Overloaded",
			`429 {"error":{"type":"rate_limit_error","message":"The engine is overloaded just now"}}`,
			`{"error":{"code":429,"message":"No capacity available for model m","status":"RESOURCE_EXHAUSTED"}}`,
			"429 该模型当前访问量过大，请稍后再试",
			"400 prompt is too long: 204290 tokens > 200000 maximum",
			"400 Your request exceeded model token limit: 262144",
			"400 prompt token count of 140000 exceeds the limit of 128000",
			"400 max_tokens must be greater than thinking.budget_tokens",
			"400 The thinking budget exceeds the maximum of this model",
			"400 The conversation exceeds the token budget",
			`400 {"message":"messages.429: unexpected tool_use_id","request_id":"req_402"}`,
			"401 Invalid API key. See https://example.com/billing/rate-limits",
			"403 This API requires a quota project.",
			"503 The billing service is unavailable. Try again in 2 hours.",
			"503 no healthy upstream behind the load balancer",
			"500 Failed to check the usage limit: internal error",
			"Request timed out: exceeded the time limit of 1 hour",
			"500 Something went wrong today, see the usage page",
			"401 Token expired: tokens have a limit of 8 hours",
			"400 Usage exceeded the context window",
			"429 The servers are busy today",
			"EDQUOT: disk quota exceeded, write",
			"429 Rate limit exceeded (limit: 0 requests per day). m is not available on the Google AI Ultra plan.",
		},
	} {
		for _, message := range messages {
			r, ok := limits.ReadRefusal("p", message, refusedAt)
			got := string(r.Kind)
			if r.Vague {
				got += "?"
			}
			if got != want || ok != (want != "") {
				t.Errorf("%s: got %q, %v; want %q", message, got, ok, want)
			}
		}
	}
}

func TestOnlyAVagueRefusalTurnsOutAThrottle(t *testing.T) {
	vague, plain := limits.Refusal{Kind: limits.Plan, Vague: true}, limits.Refusal{Kind: limits.Plan}
	if vague.KindAfter(20*time.Second) != limits.Rate || vague.KindAfter(time.Hour) != limits.Plan || plain.KindAfter(time.Second) != limits.Plan {
		t.Error("only a vague refusal that is soon answered is a throttle")
	}
}

func TestRefusalResets(t *testing.T) {
	for tail, want := range map[string]string{ // a wait, or the words that are kept
		"Try again in ~120 min.":                             "2h0m0s",
		"Resets in 1d 1h. Learn more":                        "25h0m0s",
		"It will reset after 2h37m22.5s.":                    "2h37m22.5s",
		"Try again in 2 days, 3 hours and 5 minutes":         "51h5m0s",
		"Resets in 4hr 10min":                                "4h10m0s",
		"Please try again in 250ms.":                         "250ms",
		"Try again in about an hour.":                        "1h0m0s",
		"Server requested 900s retry delay (max: 60s)":       "15m0s",
		`{"retryDelay": "34s"}`:                              "34s",
		`{"resets_in_seconds":600}`:                          "10m0s",
		"retry-after-ms=997000":                              "16m37s",
		"Retry-After: 30":                                    "30s",
		`{"resets_at":1783332000,"resets_in_seconds":3599}`:  "1h0m0s",
		`{"X-RateLimit-Reset":"1783332000000"}`:              "1h0m0s",
		`{\"quotaResetTimeStamp\":\"2026-07-06T10:30:00Z\"}`: "1h30m0s",
		"resets at 2026-07-06T20:00:00+08:00 (2056)":         "3h0m0s",
		"It will reset at 2026-07-06 20:00:00 +0800 CST":     "3h0m0s",
		"It will reset at 2026-07-06 20:00 UTC+8":            "3h0m0s",
		"You regain access on 2026-07-07 at 00:00 UTC.":      "15h0m0s",
		"Retry after Mon, 06 Jul 2026 11:00:00 GMT":          "2h0m0s",
		"请在 3 小时 20 分钟后重试":                                   "3h20m0s",
		"It will reset at 2026-07-06 23:05:49":               "2026-07-06 23:05:49",
		"reset at 2026-07-06 23:05:49 retry-after-ms=60000":  "1m0s",
		"您的限额将在 2026-07-06 23:05:49 重置。":                     "2026-07-06 23:05:49",
		"resets 10am (Asia/Seoul)":                           "10am (Asia/Seoul)",
		"Try again at Jul 9th, 2026 3:05 PM.":                "Jul 9th, 2026 3:05 PM",
		"resets at 2020-01-01T00:00:00Z":                     "2020-01-01T00:00:00Z",
		"Try again in 99999999999999999999 days":             "",
		"Try again in 2 months":                              "",
		"Try again later. Logged 2026-07-06T09:00:00Z":       "",
	} {
		r, _ := limits.ReadRefusal("p", "429 Usage limit reached. "+tail, refusedAt)
		got := r.ResetWords
		if !r.ResetsAt.IsZero() {
			got += r.ResetsAt.Sub(refusedAt).String()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", tail, got, want)
		}
	}
	if r, ok := limits.ReadRefusal("p", "Usage limit reached. Resets in 2h.", time.Time{}); !ok || !r.ResetsAt.IsZero() {
		t.Errorf("a wait from an unknown time gave %+v", r)
	}
}

func TestRefusalSpans(t *testing.T) {
	for message, hours := range map[string]time.Duration{
		"Usage limit reached for 5 hour.":                     5,
		"5-hour usage limit reached. Resets in 2 hours.":      5,
		"rate limit: five_hour":                               5,
		"已达到 5 小时的使用上限":                                       5,
		"Usage limit reached. Try again in 5 hours.":          0,
		"Usage limit reached. It will reset in 3 days.":       0,
		"Usage limit reached. Upgrade for more use per week.": 0,
		"You've reached today's limit":                        24,
		"Weekly limit reached (resets in 1d 1h)":              168,
		"Weekly/Monthly Limit Exhausted.":                     168,
		"That is all of your monthly allowance":               720,
		`{"message":"Usage limit","X-Codex-Primary-Used-Percent":"40","X-Codex-Secondary-Used-Percent":"100","X-Codex-Primary-Window-Minutes":"300","X-Codex-Secondary-Window-Minutes":"10080"}`: 168,
	} {
		if r, _ := limits.ReadRefusal("p", message, refusedAt); r.Kind != limits.Plan || r.Span != hours*time.Hour {
			t.Errorf("%s: got %q of %v, want a plan of %d hours", message, r.Kind, r.Span, hours)
		}
	}
}

func TestRefusalSentence(t *testing.T) {
	for _, message := range []string{
		"429 You're over quota\n",
		"github-copilot API error (429): 429 You're over quota",
		`429 {"type":"error","error":{"type":"rate_limit_error","message":"You\u0027re over quota"},"request_id":"r"}`,
		`{"error":{"message":"{\n \"error\": {\"code\": 429, \"message\": \"You're over quota\"}}"}}`,
		`429 {"message":"Provider returned error","metadata":{"raw":"You're over quota"}}`,
		`429 {"error":{"code":"1308","message":"[1308][You're over quota][2026abc]"}}`,
		`Error code: 429 - {'error': {'message': 'You\'re over quota'}}`,
		`429 {"error":"You're over quota`,
	} {
		if r, _ := limits.ReadRefusal("p", message, refusedAt); r.Sentence != "You're over quota" {
			t.Errorf("%s: got %q", message, r.Sentence)
		}
	}
}

func FuzzReadRefusal(f *testing.F) {
	f.Add(`429 {"message":"5-hour usage limit, resets in 1h 2m"} } {`)
	f.Add("} 429 {" + strings.Repeat("限", 4000))
	f.Fuzz(func(t *testing.T, message string) {
		r, ok := limits.ReadRefusal("p", message, refusedAt)
		if ok != (r.Kind != "") || r.Span < 0 || !r.ResetsAt.IsZero() && r.ResetsAt.Before(refusedAt.Add(-time.Minute)) {
			t.Errorf("got %+v, %v", r, ok)
		}
	})
}

func BenchmarkReadRefusal(b *testing.B) {
	for name, message := range map[string]string{
		"overload": `529 {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`,
		"plan":     "429 Usage limit reached for 5 hour. Your limit will reset at 2026-07-06 23:05:49",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				limits.ReadRefusal("p", message, refusedAt)
			}
		})
	}
}
