package tests

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// unrecordedForms change nothing, or only how a page looks to its reader.
var unrecordedForms = []string{
	"/login/new-code", "/dashboard-session", "/searches", "/searches/{id}/delete", "/checklist/hide",
	"/sources/{id}/setup/paste", "/sources/{id}/setup/forget", "/destinations/preview", "/wordings/preview", "/sources/{id}/catch-up/count",
	"/settings/model/test", "/settings/alerts/test", "/status/test-model",
	"/login", "/login/second-step", // a hook records the sign-in
}

// recorders are the functions that add to the trail.
var recorders = []string{"onceover/hooks/access/audit.Record",
	"(github.com/pocketbase/pocketbase/core.App).Save",
	"(github.com/pocketbase/pocketbase/core.App).SaveWithContext",
	"(github.com/pocketbase/pocketbase/core.App).Delete"}

func TestEveryFormsHandlerLeadsToTheAuditTrail(t *testing.T) {
	t.Parallel()
	uses := readCallGraph(t)
	var records func(name string, seen map[string]bool) bool
	records = func(name string, seen map[string]bool) bool {
		if seen[name] {
			return false
		}
		seen[name] = true
		return slices.Contains(recorders, name) || slices.ContainsFunc(uses[name], func(next string) bool { return records(next, seen) })
	}
	for route, least := range routeAccess {
		path, isForm := strings.CutPrefix(route, "POST ")
		if isForm && least != programs && !slices.Contains(unrecordedForms, path) && !records(route, map[string]bool{}) {
			t.Errorf("%s leaves no entry: call audit.Record in its action, or list it in unrecordedForms", route)
		}
	}
	if records("POST /searches", map[string]bool{}) {
		t.Error("a form that records nothing seems to, so this test proves nothing")
	}
}

// readCallGraph returns the functions that each function under hooks uses. A form is in it as "POST /path".
func readCallGraph(t *testing.T) map[string][]string {
	listed, err := exec.Command("go", "list", "-export", "-deps", "-json=ImportPath,Export,Dir,GoFiles", "onceover/hooks").Output()
	noError(t, err)
	fset, exports, uses := token.NewFileSet(), map[string]string{}, map[string][]string{}
	config := types.Config{Importer: importer.ForCompiler(fset, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })}
	for decoder := json.NewDecoder(bytes.NewReader(listed)); decoder.More(); {
		var pkg struct {
			ImportPath, Export, Dir string
			GoFiles                 []string
		}
		noError(t, decoder.Decode(&pkg))
		exports[pkg.ImportPath] = pkg.Export
		if !strings.HasPrefix(pkg.ImportPath, "onceover/hooks/") {
			continue
		}
		var files []*ast.File
		for _, name := range pkg.GoFiles {
			file, err := parser.ParseFile(fset, filepath.Join(pkg.Dir, name), nil, parser.SkipObjectResolution)
			noError(t, err)
			files = append(files, file)
		}
		info := &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Types: map[ast.Expr]types.TypeAndValue{}}
		_, err := config.Check(pkg.ImportPath, fset, files, info)
		noError(t, err)
		for _, file := range files {
			for node := range ast.Preorder(file) {
				if f, ok := node.(*ast.FuncDecl); ok {
					uses[info.Defs[f.Name].(*types.Func).FullName()] = functionsIn(info, f)
				}
				if call, ok := node.(*ast.CallExpr); ok && types.ExprString(call.Fun) == "web.Post" {
					uses["POST "+constant.StringVal(info.Types[call.Args[0]].Value)] = functionsIn(info, call)
				}
			}
		}
	}
	return uses
}

func functionsIn(info *types.Info, code ast.Node) (names []string) {
	for node := range ast.Preorder(code) {
		name, _ := node.(*ast.Ident)
		if f, ok := info.Uses[name].(*types.Func); ok {
			names = append(names, f.Origin().FullName())
		}
	}
	return names
}
