package agents

import (
	"math/rand/v2"
	"slices"
	"testing"

	"piscope/analyze/work"
	"piscope/internal/record"
)

func TestEventLimitKeepsTheNewestInBoundedMemory(t *testing.T) {
	const limit = 7
	rng, session := rand.New(rand.NewPCG(1, 2)), &record.Session{}
	events := Events{Query: EventQuery{Limit: limit}}
	var byTime [1000][]int
	for line := range 3000 {
		at := rng.IntN(len(byTime))
		byTime[at] = append(byTime[at], line)
		work.NewReader(&events).Add(&record.Entry{Session: session, Line: line, Debug: &record.DebugEvent{Valid: true, Timestamp: float64(at)}})
		if len(events.kept) > 2*limit {
			t.Fatalf("holds %d events", len(events.kept))
		}
	}
	slices.Reverse(byTime[:])
	var got []int
	r := events.Result(nil)
	for _, e := range r.Events {
		got = append(got, e.Line)
	}
	if want := slices.Concat(byTime[:]...)[:limit]; !slices.Equal(got, want) || r.Omitted != 2993 || r.Complete {
		t.Errorf("lines %v, want %v; %d omitted, complete %v", got, want, r.Omitted, r.Complete)
	}
}

func TestEventDataIsMaskedAsSuPiMasksIt(t *testing.T) {
	for _, c := range [][2]string{
		{`{"z":1.50,"inputTokens":12,"token_count":3,"a":"<b>"}`, `{"z":1.50,"inputTokens":12,"token_count":3,"a":"<b>"}`},
		{`{"token":12,"secretTokens":1,"tokens":["a"]}`, `{"token":"[REDACTED]","secretTokens":"[REDACTED]","tokens":"[REDACTED]"}`},
		{`{"passwordFile":{"a":[{}]},"b":null}`, `{"passwordFile":"[REDACTED]","b":null}`},
		{`{"\u0074oken_url":"x"}`, `{"token_url":"[REDACTED]"}`},
		{`["TOKEN_URL=a;b c","secret_dir='a b' c"]`, `["TOKEN_URL=[REDACTED] c","secret_dir=[REDACTED] c"]`},
		{`"AUTHORIZATION : Bearer x"`, `"AUTHORIZATION : [REDACTED]"`},
		{`"/x?api-key=a&b=1 c"`, `"/x?api-key=[REDACTED] c"`},
		{`[[[[[[[1,[2,[3]]]]]]]]]`, `[[[[[[[1,["[MaxDepth]","[MaxDepth]"]]]]]]]]`},
	} {
		if got := string(maskEventData(nil, []byte(c[0]))); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}
