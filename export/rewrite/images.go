package rewrite

import "bytes"

// leastImage is the length in bytes from which an image's data is worth stepping over.
const leastImage = 1024

// An imageSearch is the state of one open object.
type imageSearch struct {
	key   []byte // of the member being read
	from  int    // how many strings had been found when it opened
	image bool
}

// WithoutImageData is JSON with a few words for the data of each image. The rules
// drop an image whole, so they need not search it for secrets first. It is raw
// itself if there is none.
func WithoutImageData(raw []byte) []byte {
	if len(raw) < leastImage {
		return raw
	}
	var out []byte
	done := 0
	for _, span := range imageData(raw) {
		out, done = append(append(out, raw[done:span[0]]...), "[image removed]"...), span[1]
	}
	if out == nil {
		return raw
	}
	return append(out, raw[done:]...)
}

// imageData lists, in order, where the long data strings inside images lie.
func imageData(raw []byte) (images [][2]int) {
	var found [][2]int
	var inImage []bool
	var open []imageSearch
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; {
		case c == '{':
			open = append(open, imageSearch{from: len(found)})
		case len(open) == 0 && c != '"':
		case c == '}':
			o := open[len(open)-1]
			open = open[:len(open)-1]
			for k := o.from; o.image && k < len(found); k++ {
				inImage[k] = true
			}
		case c == '"':
			start := i + 1
			i = stringEnd(raw, start)
			isKey := bytes.HasPrefix(bytes.TrimLeft(raw[min(i+1, len(raw)):], " \t\r\n"), []byte(":"))
			if len(open) > 0 && open[len(open)-1].see(raw[start:i], isKey) {
				found, inImage = append(found, [2]int{start, i}), append(inImage, false)
			}
		}
	}
	for k, span := range found {
		if inImage[k] {
			images = append(images, span)
		}
	}
	return images
}

// see takes the object's next string, and reports whether it could be an image's data.
func (o *imageSearch) see(text []byte, isKey bool) bool {
	if isKey {
		o.key, o.image = text, o.image || isInlineImage(string(text))
		return false
	}
	switch string(o.key) {
	case "type":
		o.image = o.image || isImageType(string(text))
	case "data":
		return len(text) >= leastImage
	case "url", "image_url":
		return len(text) >= leastImage && bytes.HasPrefix(text, []byte("data:"))
	}
	return false
}

// stringEnd is the index of the quote that ends the string whose text starts at i, or len(raw).
func stringEnd(raw []byte, i int) int {
	for start := i; ; i++ {
		n := bytes.IndexByte(raw[i:], '"')
		if n < 0 {
			return len(raw)
		}
		i += n
		if backslashes := i - start - len(bytes.TrimRight(raw[start:i], `\`)); backslashes%2 == 0 {
			return i
		}
	}
}

func isImageType(kind string) bool {
	return kind == "image" || kind == "image_url" || kind == "input_image"
}

// isInlineImage reports whether a key is Google's mark for an image.
func isInlineImage(key string) bool { return key == "inlineData" || key == "inline_data" }
