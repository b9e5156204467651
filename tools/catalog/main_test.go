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
			"image:art":{"id":"art","provider":"acme","type":"image","contextWindow":5}}}`},
	} {
		if err := file.into.addFile("package/dist/"+file.name, []byte(file.text)); err != nil {
			t.Fatal(err)
		}
	}
	got := table([]release{old, recent})
	rows := "write\nacme/kept\t2000\t-\t-\t-\t-\nacme/retired\t8000\t0.8\t4\t0\t0\n"
	if !strings.HasSuffix(got, rows) || !strings.Contains(got, "2026-01-02T03:04:05.6Z") {
		t.Errorf("table:\n%s", got)
	}
}
