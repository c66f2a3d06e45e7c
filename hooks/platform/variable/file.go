package variable

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
)

// maxFile is far more than any secret, and stops the reading of a wrong file.
const maxFile = 1 << 20

// Lookup is [os.LookupEnv] for a secret: the value may be in the file that NAME_FILE names, less its last line end.
// An empty NAME gives way to it. An empty file is an [Error], since an empty secret may let anyone in.
func Lookup(name string) (value string, set bool, err error) {
	value, set = os.LookupEnv(name)
	fileVariable := name + "_FILE"
	path := strings.TrimSpace(os.Getenv(fileVariable))
	if path == "" {
		return value, set, nil
	}
	if strings.TrimSpace(value) != "" {
		return "", false, Error{Name: name, Problem: "and %s are both set; unset one of them", Other: fileVariable}
	}
	content, err := readStart(path)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err // without the path, which may be the secret itself, pasted into the wrong variable
	}
	value = strings.TrimPrefix(string(content), "\ufeff")
	switch {
	case err != nil:
		return "", false, Invalid(fileVariable, "names a file that cannot be read: "+err.Error())
	case len(content) > maxFile:
		return "", false, Invalid(fileVariable, "names a file of over 1 MiB")
	case strings.TrimSpace(value) == "":
		return "", false, Invalid(fileVariable, "names an empty file")
	}
	return strings.TrimSuffix(strings.TrimSuffix(value, "\n"), "\r"), true, nil
}

func readStart(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFile+1))
}
