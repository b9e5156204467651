package decode

import (
	"fmt"
	"io"
)

// The limits on files that are kept in memory whole, in bytes once decompressed.
const (
	// MaxConfig is for what people write: settings, models, keys and secrets.
	MaxConfig = 8 << 20
	// MaxSaved is for what programs save: goldens, evidence and observer lists.
	MaxSaved = 64 << 20
)

// WholeText is all of a file's PlainText, or an error as soon as that passes limit.
func WholeText(raw io.Reader, limit int) ([]byte, error) {
	text, err := PlainText(raw)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(&limited{text: text, limit: limit})
}

// A limited reader fails where io.LimitReader would end as if the text were whole.
type limited struct {
	text        io.Reader
	limit, read int
}

func (r *limited) Read(p []byte) (n int, err error) {
	if r.read <= r.limit {
		n, err = r.text.Read(p)
	}
	if r.read += n; r.read > r.limit {
		return 0, fmt.Errorf("its text is over the limit of %d MiB", r.limit>>20)
	}
	return n, err
}
