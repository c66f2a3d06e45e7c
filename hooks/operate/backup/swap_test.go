package backup

import (
	"os"
	"path/filepath"
	"testing"

	"onceover/hooks/store/storetest"
)

func TestASwapThatWasCutShortGoesOnFromThere(t *testing.T) {
	t.Parallel()
	const from, keep = unpackedDir + "/", "replaced/1/"
	for name, files := range map[string]map[string]string{
		"not begun":      {"data.db": "old", "data.db-wal": "old log", from + "data.db": "new"},
		"half moved out": {keep + "data.db": "old", "data.db-wal": "old log", from + "data.db": "new"},
		"moved out":      {keep + "data.db": "old", keep + "data.db-wal": "old log", from + "data.db": "new"},
		"then opened":    {keep + "data.db": "old", keep + "data.db-wal": "old log", "data.db": "empty", from + "data.db": "new"},
		"not yet noted":  {keep + "data.db": "old", keep + "data.db-wal": "old log", "data.db": "new"},
	} {
		f, dir := storetest.New(t), t.TempDir()
		for path, content := range files {
			f.Must(os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o700))
			f.Must(os.WriteFile(filepath.Join(dir, path), []byte(content), 0o600))
		}
		f.Must(writeStateFile(filepath.Join(dir, lastRestoreFile), LastRestore{Swap: &swap{From: from, Keep: keep}}))
		f.Must(FinishRestore(dir))
		f.Must(FinishRestore(dir))
		for path, want := range map[string]string{"data.db": "new", "data.db-wal": "", keep + "data.db": "old", keep + "data.db-wal": "old log"} {
			if got, _ := os.ReadFile(filepath.Join(dir, path)); string(got) != want {
				t.Errorf("%s: %s holds %q, want %q", name, path, got, want)
			}
		}
	}
}
