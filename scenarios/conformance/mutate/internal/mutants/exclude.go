package mutants

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// These lists name the code that is no part of Kafka's behaviour. docs/mutation.md repeats them.
var (
	excludedPackages = []string{"recorder", "scripttest"}
	// The first three files only feed the recorder, and readall.go is the harness's final reader.
	excludedFiles = []string{"facts.go", "contents.go", "history.go", "readall.go"}
	// Only real clients reach the code of these files.
	forRealClients = []string{
		"control/batch.go", "control/configs.go", "control/creation.go", "node/admin.go", "node/group/consumer_regex.go",
		"node/group/deletion.go", "node/group/describe.go", "node/log/sizes.go", "node/transaction/describe.go",
	}
	// observers matches the names of functions that trace, or only feed the recorder.
	observers = regexp.MustCompile(`^(Tracef|Tracing|String|probe|([nN]ote|record|trace)([A-Z]\w*)?)$`)
	// notObservers have such a name, but are part of the protocol.
	notObservers      = []string{"log.segment.note"}
	excludedFunctions = []string{
		// These only feed traces or the recorder.
		"log.Log.Summary", "consumer.OutcomeOf", "producer.Producer.describe", "sim.Process.AtDeath",
		// Only the harness calls these.
		"node.Server.Replicas", "replica.Manager.Inspect", "consumer.Consumer.Finished", "producer.Producer.Ready",
		// Only real clients reach these.
		"replica.partition.findTime", "replica.partition.maxTimestamp", "replica.Manager.DescribeProducers", "replica.fetchSession.replace",
		"node.Server.describeInFull", "node.Server.offlineReplicas", "node.Server.describeConfigs", "node.Server.describeLogDirs", "log.Log.Producers",
		// These only reuse memory.
		"replica.Manager.newProduce", "producer.Producer.newCall", "producer.Producer.recycle", "producer.Producer.recycleCast",
		"producer.spares.emptyBatch", "producer.spares.fixRecords",
	}
	// reusedMemory matches the names of variables that hold memory for reuse.
	reusedMemory = regexp.MustCompile(`^(spare|scratch$)`)
)

func qualifiedName(function *types.Func) string {
	return function.Pkg().Name() + "." + nameOf(function)
}

// excludedFunction reports whether a function's body, and every call of it, is left alone.
func (f *file) excludedFunction(function *types.Func) bool {
	if function.Pkg() == nil { // error.Error
		return false
	}
	name, path := qualifiedName(function), filepath.ToSlash(f.pkg.Fset.Position(function.Pos()).Filename)
	return slices.Contains(excludedPackages, function.Pkg().Name()) ||
		slices.Contains(excludedFunctions, name) ||
		observers.MatchString(function.Name()) && !slices.Contains(notObservers, name) ||
		slices.ContainsFunc(forRealClients, func(file string) bool { return strings.HasSuffix(path, "/broker/internal/"+file) }) ||
		slices.Contains(excludedFiles, filepath.Base(path)) && strings.Contains(path, "/broker/internal/")
}

// excluded reports whether a node and all that is in it are left alone.
func (f *file) excluded(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.CallExpr:
		function, ok := typeutil.Callee(f.pkg.TypesInfo, n).(*types.Func)
		return ok && f.excludedFunction(function) || f.builtin(n) == "panic" || f.builtin(n) == "make"
	case *ast.ExprStmt:
		return f.excluded(n.X)
	case *ast.AssignStmt:
		return !slices.ContainsFunc(n.Lhs, func(e ast.Expr) bool { return !reusedMemory.MatchString(lastName(e)) }) ||
			!slices.ContainsFunc(n.Rhs, func(e ast.Expr) bool { return !f.excludedValue(e) })
	case ast.Expr:
		_, fixed := f.fixed(n)
		return fixed
	}
	return false
}

// excludedValue reports whether a value comes from an excluded function. The size given to
// make is left alone too, but storing a new map or slice is part of the protocol.
func (f *file) excludedValue(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	return ok && f.builtin(call) == "" && f.excluded(call)
}

func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	case *ast.StarExpr:
		return lastName(e.X)
	}
	return ""
}

// fixed returns the value of a condition that is the same in every run of explore. Such
// a run has no trace, no planted bug, no FullFetches and no real client, so its fetches are incremental and no request only validates.
func (f *file) fixed(e ast.Expr) (value, ok bool) {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		owner := f.pkg.TypesInfo.TypeOf(e.X)
		return e.Sel.Name == "Incremental", slices.Contains([]string{"FullFetches", "ValidateOnly", "Incremental"}, e.Sel.Name) ||
			owner != nil && strings.HasSuffix(owner.String(), ".Bugs")
	case *ast.Ident:
		return false, e.Name == "validateOnly"
	case *ast.CallExpr:
		return false, f.excludedValue(e)
	case *ast.UnaryExpr:
		value, ok = f.fixed(e.X)
		return !value, ok && e.Op == token.NOT
	case *ast.BinaryExpr:
		if e.Op != token.LAND && e.Op != token.LOR {
			return false, false
		}
		left, leftFixed := f.fixed(e.X)
		right, rightFixed := f.fixed(e.Y)
		if decisive := e.Op == token.LOR; leftFixed && left == decisive || rightFixed && right == decisive {
			return decisive, true
		}
		return left, leftFixed && rightFixed
	}
	return false, false
}

func (f *file) never(condition ast.Expr) bool {
	value, ok := f.fixed(condition)
	return ok && !value
}

// idleIf reports whether an if only chooses between excluded statements, as the guard of a panic or of a probe does.
func (f *file) idleIf(s *ast.IfStmt) bool {
	return (f.never(s.Cond) || f.idle(s.Body)) && (s.Else == nil || f.idle(s.Else))
}

func (f *file) idle(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.BlockStmt:
		return len(s.List) > 0 && !slices.ContainsFunc(s.List, func(s ast.Stmt) bool { return !f.idle(s) })
	case *ast.IfStmt:
		return (s.Init == nil || f.idle(s.Init)) && f.idleIf(s)
	case *ast.RangeStmt:
		return f.idle(s.Body)
	}
	return f.excluded(s)
}
