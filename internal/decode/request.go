package decode

import (
	"cmp"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

// requestTools reads the tools that a request declares, in any provider's shape, as Pi would store them.
func requestTools(request []byte) (tools []record.ToolDecl) {
	for _, path := range [...]string{"tools", "config.tools", "request.tools", "toolConfig.tools"} {
		for _, listed := range objects(gjson.GetBytes(request, path)) {
			// Chat completions and Bedrock wrap each tool, and Google wraps them all.
			for _, t := range append(objects(listed.Get("functionDeclarations")), listed, listed.Get("function"), listed.Get("toolSpec")) {
				f := fields(t)
				if f["name"].Str == "" {
					continue
				}
				parameters := cmp.Or(f["parameters"].Raw, f["input_schema"].Raw, f["parametersJsonSchema"].Raw, f["inputSchema"].Get("json").Raw, "{}")
				stored := `[{"name":` + f["name"].Raw + `,"description":` + cmp.Or(f["description"].Raw, `""`) + `,"parameters":` + parameters + `}]`
				tools = append(tools, toolDecls([]byte(stored))...)
			}
		}
	}
	return tools
}
