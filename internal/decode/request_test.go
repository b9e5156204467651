package decode

import "testing"

func TestEveryProvidersRequestDeclaresTheSameTool(t *testing.T) {
	const named, schema = `"name":"ls","description":"Lists."`, `{"type":"object"}`
	for _, request := range []string{
		`{"tools":[{"type":"function","function":{` + named + `,"parameters":` + schema + `}}]}`,
		`{"tools":[{"type":"function",` + named + `,"parameters":` + schema + `},{"type":"web_search"}]}`,
		`{"tools":[{` + named + `,"input_schema":` + schema + `}]}`,
		`{"config":{"tools":[{"functionDeclarations":[{` + named + `,"parametersJsonSchema":` + schema + `}]}]}}`,
		`{"toolConfig":{"tools":[{"toolSpec":{` + named + `,"inputSchema":{"json":` + schema + `}}}]}}`,
	} {
		if got := requestTools([]byte(request)); len(got) != 1 || got[0].Schema != `{`+named+`,"parameters":`+schema+`}` {
			t.Errorf("%s declares %+v", request, got)
		}
	}
}
