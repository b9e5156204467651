package main

import (
	"strings"
	"testing"
)

func TestTableMergesOldAndNewLayouts(t *testing.T) {
	var old, recent release
	for _, file := range []struct {
		into       *release
		name, text string
	}{
		{&old, "models.generated.js", `export const MODELS = {
    acme: {
        "retired": {
            id: "retired",
            provider: "acme",
            cost: {
                input: 0.7999999999999999,
                output: 4,
            },
            contextWindow: 8000,
        },
        "kept": {
            id: "kept",
            provider: "acme",
            contextWindow: 1000,
        },
    },
};`},
		{&recent, "providers/data/.manifest.json", `{"generatedAt":"2026-01-02T03:04:05.6Z"}`},
		{&recent, "providers/data/acme.json", `{"api":{
			"chat:kept":{"id":"kept","provider":"acme","contextWindow":2000,"cost":{"input":-1}},
			"chat:tiered":{"id":"tiered","provider":"acme","contextWindow":9,"api":"x","promptCache":{"short":300},
				"compat":{"supportsLongCacheRetention":false,"other":1},"cost":{"input":1,"tiers":[{"inputTokensAbove":5,"input":2}]}},
			"image:art":{"id":"art","provider":"acme","type":"image","contextWindow":5}}}`},
	} {
		if err := file.into.addFile("package/dist/"+file.name, []byte(file.text)); err != nil {
			t.Fatal(err)
		}
	}
	got, err := table([]release{old, recent})
	if err != nil {
		t.Fatal(err)
	}
	rows := "caching\nacme/kept\t2000\t-\t-\t-\t-\t{}\nacme/retired\t8000\t0.8\t4\t0\t0\t{}\nacme/tiered\t9\t1\t0\t0\t0\t" +
		`{"api":"x","promptCache":{"short":300},"compat":{"supportsLongCacheRetention":false},` +
		`"tiers":[{"inputTokensAbove":5,"input":2,"output":0,"cacheRead":0,"cacheWrite":0}]}` + "\n"
	if !strings.HasSuffix(got, rows) || !strings.Contains(got, "2026-01-02T03:04:05.6Z") {
		t.Errorf("table:\n%s", got)
	}
}
