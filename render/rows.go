package render

import (
	"bufio"
	"encoding/csv"
	"io"
	"reflect"
	"strconv"
)

// A RowWriter streams flat structs as CSV or as JSON lines. The columns are T's
// JSON fields, each a string, number or boolean, or a pointer to one.
type RowWriter[T any] struct {
	options Options
	out     *bufio.Writer
	csv     *csv.Writer // nil for JSON lines
	fields  []JSONKey
	record  []string
}

// NewRowWriter writes CSV, header first, if that is o's format, and otherwise JSON lines.
func NewRowWriter[T any](w io.Writer, o Options) *RowWriter[T] {
	r := &RowWriter[T]{options: o, out: bufio.NewWriterSize(w, 64<<10)}
	if o.Format == FormatCSV {
		r.csv, r.fields = csv.NewWriter(r.out), JSONKeys(reflect.TypeFor[T]())
		for _, f := range r.fields {
			r.record = append(r.record, f.Name)
		}
		_ = r.csv.Write(r.record) // only buffered; Flush reports a failure
	}
	return r
}

// Write adds a row.
func (r *RowWriter[T]) Write(row *T) error {
	if r.csv == nil {
		line, err := JSONLine(row, r.options.Redactor)
		if err == nil {
			_, err = r.out.Write(line)
		}
		return err
	}
	v := reflect.ValueOf(row).Elem()
	for i := range r.fields {
		field, _ := v.FieldByIndexErr(r.fields[i].Field.Index) // below a nil pointer it is not valid, so empty
		r.record[i] = r.cell(reflect.Indirect(field))
	}
	return r.csv.Write(r.record)
}

func (r *RowWriter[T]) cell(v reflect.Value) string {
	switch {
	case !v.IsValid():
		return ""
	case v.Kind() == reflect.Bool:
		return strconv.FormatBool(v.Bool())
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanFloat():
		return Decimal(v.Float(), 0).exact(nil)
	}
	return r.options.csvText(v.String())
}

// Flush writes what is buffered.
func (r *RowWriter[T]) Flush() error {
	if r.csv != nil {
		r.csv.Flush() // into out, which keeps any error
	}
	return r.out.Flush()
}
