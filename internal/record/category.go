package record

// Ids of the built-in context categories.
const (
	CategorySystem       = "system"
	CategoryTools        = "tools"
	CategoryMCP          = "mcp"
	CategoryMemory       = "memory"
	CategorySkills       = "skills"
	CategoryMessages     = "messages"
	CategoryUnattributed = "unattributed"
	CategoryFree         = "free"
	CategoryBuffer       = "buffer"
)

// Category is one slice of the context window.
type Category struct {
	ID    string
	Label string
	Color Color
	// Sections names the system prompt sections counted here. No section
	// belongs to two categories; unclaimed ones count as CategorySystem.
	Sections []string
}

// ColorKind says which fields of a Color hold its value.
type ColorKind uint8

// The kinds of Color.
const (
	NoColor      ColorKind = iota // the terminal's own text colour
	PaletteColor                  // Index into the 256-colour palette
	RGBColor                      // R, G and B in sRGB
)

// Color is a terminal text colour. The zero value is no colour.
type Color struct {
	Kind           ColorKind
	Index, R, G, B uint8
}

// RGB returns the colour written as 0xrrggbb.
func RGB(hex uint32) Color {
	return Color{Kind: RGBColor, R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex)}
}

// DefaultCategories returns the built-in categories in display order, in the
// colours of Pi's dark theme. Custom categories go among the content ones, so
// any list ends with unattributed, free and buffer.
func DefaultCategories() []Category {
	dim := RGB(0x7e888e)
	return []Category{
		{ID: CategorySystem, Label: "System prompt", Color: dim},
		{ID: CategoryTools, Label: "System tools", Color: RGB(0x9da5a9)},
		{ID: CategoryMCP, Label: "MCP tools", Color: RGB(0x69add0), Sections: []string{ServersSection}},
		{ID: CategoryMemory, Label: "Memory files", Color: RGB(0xea7f81), Sections: []string{"project_context"}},
		{ID: CategorySkills, Label: "Skills", Color: RGB(0xcd9a22), Sections: []string{"skills"}},
		{ID: CategoryMessages, Label: "Messages", Color: RGB(0xa798d7)},
		{ID: CategoryUnattributed, Label: "Unattributed", Color: RGB(0x68b78d)},
		{ID: CategoryFree, Label: "Free space", Color: dim},
		{ID: CategoryBuffer, Label: "Autocompact buffer", Color: dim},
	}
}
