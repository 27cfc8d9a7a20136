// Package input reads what a user gives on a command line, which is files and settings, and
// words the user's mistakes as [*model.InputError].
package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/kafkasim/kafkasim/model"
)

// Errorf returns the error for a mistake that belongs to no file.
func Errorf(format string, args ...any) error {
	return &model.InputError{Message: fmt.Sprintf(format, args...)}
}

// FileError returns the error for a file that cannot be used. It names the file once.
func FileError(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &model.InputError{File: name, Message: err.Error()}
}

// ReadFile reads at most one byte more than limit, which is enough for a parser to refuse the file as too large.
func ReadFile(name string, limit int64) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	return io.ReadAll(io.LimitReader(file, limit+1))
}

// ConfigFile is a .properties file whose role the user has stated.
type ConfigFile struct {
	Role model.Role
	Name string
}

// ConfigFiles returns those of the three files that have a name.
func ConfigFiles(broker, producer, consumer string) []ConfigFile {
	return slices.DeleteFunc([]ConfigFile{
		{model.RoleBroker, broker}, {model.RoleProducer, producer}, {model.RoleConsumer, consumer},
	}, func(f ConfigFile) bool { return f.Name == "" })
}

// Flag returns the flag that gives the file to kafkasim.
func (f ConfigFile) Flag() string { return "--" + string(f.Role) + "-config" }

// ParseOverrides reads settings such as acks=1.
func ParseOverrides(texts []string) ([]model.Override, error) {
	var overrides []model.Override
	for _, text := range texts {
		o, err := model.ParseOverride(text)
		if err != nil {
			return nil, err
		}
		overrides = append(overrides, o)
	}
	return overrides, nil
}

// AsFlags writes settings as the arguments of a command, each after its own flag.
func AsFlags(flag string, overrides []model.Override) []string {
	var args []string
	for _, o := range overrides {
		args = append(args, flag, o.String())
	}
	return args
}

// List writes the choices that a message offers.
func List[S ~string](choices []S) string {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return strings.Join(names, ", ")
}
