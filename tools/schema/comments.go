package main

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"piscope/render"
)

// comments holds doc comments by package.Type and package.Type.Field.
type comments map[string]string

func readComments(root string) (comments, error) {
	docs := comments{}
	for _, dir := range []string{"analyze", "analyze/*", "export", "report", "internal/record", "tools/schema"} {
		names, err := filepath.Glob(filepath.Join(root, dir, "*.go"))
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if strings.HasSuffix(name, "_test.go") {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments|parser.SkipObjectResolution)
			if err != nil {
				return nil, err
			}
			for _, decl := range file.Decls {
				if group, ok := decl.(*ast.GenDecl); ok {
					docs.add(file.Name.Name, group)
				}
			}
		}
	}
	return docs, nil
}

func (c comments) add(pkg string, group *ast.GenDecl) {
	for _, spec := range group.Specs {
		t, ok := spec.(*ast.TypeSpec)
		if !ok {
			continue
		}
		name := pkg + "." + t.Name.Name
		c[name] = cmp.Or(t.Doc, group.Doc).Text()
		if s, ok := t.Type.(*ast.StructType); ok {
			for _, field := range s.Fields.List {
				for _, id := range field.Names {
					c[name+"."+id.Name] = cmp.Or(field.Doc, field.Comment).Text()
				}
			}
		}
	}
}

var word = regexp.MustCompile(`\w+`)

// describe is the comment on a struct, or on its field if one is named, in
// JSON's terms: keys for the names of fields, and null for nil.
func (c comments) describe(t reflect.Type, field string) string {
	terms := map[string]string{"nil": "null", "Nil": "Null"}
	for _, key := range render.JSONKeys(t) {
		terms[key.Field.Name] = "`" + key.Name + "`"
	}
	delete(terms, "A") // the article
	delete(terms, t.Name())
	text := c[strings.TrimSuffix(t.String()+"."+field, ".")]
	text = word.ReplaceAllStringFunc(text, func(w string) string { return cmp.Or(terms[w], w) })
	return strings.Join(strings.Fields(text), " ")
}
