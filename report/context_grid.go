package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/window"
	"piscope/internal/record"
	"piscope/render"
)

const (
	gridRows   = 10
	wideWindow = 1_000_000 // tokens from which the grid is twice as wide
)

// A contextSlice is one category's part of the window. Tokens is nil if unknown.
type contextSlice struct {
	id, label string
	tokens    *int64
}

// contentSlices is what is in the context, in display order.
func contentSlices(r window.ContextResult) []contextSlice {
	var list []contextSlice
	for _, c := range r.Categories {
		list = append(list, contextSlice{c.ID, c.Label, c.Tokens})
	}
	return append(list, contextSlice{record.CategoryUnattributed, "Unattributed", &r.Unattributed})
}

// contextSlices is contentSlices, then the free space and the buffer where known.
func contextSlices(r window.ContextResult) []contextSlice {
	list := contentSlices(r)
	if r.Free != nil {
		list = append(list, contextSlice{record.CategoryFree, "Free space", r.Free})
	}
	if r.Buffer != nil && r.Window != nil {
		list = append(list, contextSlice{record.CategoryBuffer, "Autocompact buffer", r.Buffer})
	}
	return list
}

// ContextGrid lays the window out as rows of category ids. The content as a
// whole fills its share of the cells, and at least one, so a tiny category may have
// none. With no window the cells share out the total, and if that is 0 there are none.
func ContextGrid(r window.ContextResult) [][]string {
	capacity := analyze.OrZero(r.Window)
	whole := max(capacity, r.Total)
	if whole <= 0 {
		return nil
	}
	size := gridRows * gridRows
	if capacity >= wideWindow {
		size *= 2
	}
	share := func(tokens int64) int {
		if tokens <= 0 {
			return 0
		}
		return max(1, int(math.Round(float64(min(tokens, whole))*float64(size)/float64(whole))))
	}
	content := contentSlices(r)
	used := share(r.Total)
	counts := apportion(content, used)
	// Content that has grown into the buffer is drawn as content.
	buffer := min(share(min(analyze.OrZero(r.Buffer), capacity-r.Total)), size-used)
	free := size - buffer
	for _, n := range counts {
		free -= n
	}
	if analyze.OrZero(r.Free) == 0 { // the spare cells come from rounding
		counts[slices.Index(counts, slices.Max(counts))] += free
		free = 0
	}
	var cells []string
	fill := func(id string, n int) { cells = append(cells, slices.Repeat([]string{id}, n)...) }
	for i, s := range content {
		fill(s.id, counts[i])
	}
	fill(record.CategoryFree, free)
	fill(record.CategoryBuffer, buffer)
	return slices.Collect(slices.Chunk(cells[:size], size/gridRows))
}

// apportion shares cells out by size: whole cells first, then one each to the largest remainders.
func apportion(content []contextSlice, cells int) []int {
	counts, owed, total := make([]int, len(content)), make([]float64, len(content)), 0.0
	for i, s := range content {
		owed[i] = float64(max(analyze.OrZero(s.tokens), 0))
		total += owed[i]
	}
	if total == 0 {
		return counts
	}
	for i := range owed {
		owed[i] *= float64(cells) / total
	}
	for range cells {
		i := slices.Index(owed, slices.Max(owed))
		counts[i]++
		owed[i]--
	}
	return counts
}

// A contextKey is how the grid and its legend show each category. Every category
// has a glyph of its own, so colour is never needed to tell them apart.
type contextKey struct {
	glyphs map[string]render.Cell
	labels map[string]string
}

func newContextKey(categories []record.Category) contextKey {
	if len(categories) == 0 {
		categories = record.DefaultCategories()
	}
	builtIn := map[string]string{
		record.CategorySystem: "S", record.CategoryTools: "T", record.CategoryMCP: "P",
		record.CategoryMemory: "F", record.CategorySkills: "K", record.CategoryMessages: "M",
		record.CategoryUnattributed: "U", record.CategoryFree: "·", record.CategoryBuffer: "×",
	}
	var taken string
	for _, glyph := range builtIn {
		taken += glyph
	}
	k := contextKey{map[string]render.Cell{}, map[string]string{}}
	for _, c := range categories {
		glyph := builtIn[c.ID]
		if glyph == "" {
			glyph = unusedLetter(c.Label, taken)
			taken += glyph
		}
		k.glyphs[c.ID], k.labels[c.ID] = render.Text(glyph).Color(categoryColor(c.Color)), c.Label
	}
	return k
}

// unusedLetter prefers a letter of the label.
func unusedLetter(label, taken string) string {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	for _, r := range strings.ToUpper(label) + letters {
		if strings.ContainsRune(letters, r) && !strings.ContainsRune(taken, r) {
			return string(r)
		}
	}
	return "#"
}

func categoryColor(c record.Color) render.Color {
	switch c.Kind {
	case record.PaletteColor:
		return render.Palette(c.Index)
	case record.RGBColor:
		return render.RGB(c.R, c.G, c.B)
	default:
		return render.Color{}
	}
}

// label is the configured name of a category, or else fallback.
func (k contextKey) label(id, fallback string) string { return cmp.Or(k.labels[id], fallback) }

func (k contextKey) grid(r window.ContextResult) render.Lines {
	var l render.Lines
	for _, ids := range ContextGrid(r) {
		var row []render.Cell
		for _, id := range ids {
			row = append(row, k.glyphs[id], render.Text(" "))
		}
		l.Add(row...)
	}
	return l
}

// legend is also the default CSV, which keeps the empty categories that a screen omits.
func (k contextKey) legend(r window.ContextResult, medium render.Medium) *render.Table {
	t := &render.Table{Columns: []render.Column{
		{Only: render.ScreenOnly}, {Key: "id", Only: render.CSVOnly}, {Name: "Category", Fit: render.CutEnd, Max: 30},
		{Name: "Tokens"}, {Name: "Window", Key: "shareOfWindow"},
	}}
	whole := analyze.OrZero(r.Window)
	if whole == 0 && medium == render.ScreenOnly {
		whole, t.Columns[4].Name = r.Total, "Share"
	}
	for _, s := range contextSlices(r) {
		var tokens, share render.Cell
		switch {
		case s.tokens == nil && medium == render.ScreenOnly:
			tokens = render.Text("not recorded").Tone(render.Dim)
		case s.tokens == nil:
		case *s.tokens == 0 && medium == render.ScreenOnly && s.id != record.CategoryFree:
			continue
		default:
			tokens, share = render.Tokens(*s.tokens), render.Percent(float64(*s.tokens)/float64(whole))
			if s.id != record.CategoryBuffer { // a setting, not a guess
				tokens = tokens.Estimate()
			}
		}
		t.Add(k.glyphs[s.id].To(categoryLink(s.id)), render.Text(s.id), render.Text(k.label(s.id, s.label)), tokens, share)
	}
	return t
}

// categoryLink leads to the list of what a category holds.
func categoryLink(id string) render.Link {
	switch id {
	case record.CategoryFree, record.CategoryBuffer, record.CategoryUnattributed:
		return render.Link{}
	case record.CategoryMessages:
		return render.Within("context", "--detail")
	}
	return render.Within("context", "--all")
}
