package node

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"yarn_health_exporter/internal/hadoop/yarnlog/yarnlogtest"
	"yarn_health_exporter/internal/ledger"
	"yarn_health_exporter/internal/node/follow"
	"yarn_health_exporter/internal/probe/process"
	"yarn_health_exporter/internal/testenv"
)

func TestALogThatComesBackIsNotCountedTwice(t *testing.T) {
	for name, comeBack := range map[string]func(away, path string) error{
		"moved back": os.Rename,
		"copied back": func(away, path string) error {
			text, err := os.ReadFile(away)
			return errors.Join(err, os.WriteFile(path, text, 0o644))
		},
	} {
		dir := t.TempDir()
		path, log := filepath.Join(dir, "nm.log"), new(yarnlogtest.Log).At(time.Now().Add(-time.Minute)).Start()
		config := &activeConfig{Config: follow.Config{Process: &process.Process{
			Zone: time.UTC, Output: testenv.WriteFile(t, filepath.Join(dir, "nm.out"), "taken for the log while that is away\n", 0o644),
			Properties: map[string]string{"hadoop.log.dir": dir, "hadoop.log.file": "nm.log"},
		}}}
		var reader logReader
		expect := func(ends int) {
			t.Helper()
			if reading, _ := reader.read(config); reading.Ledger.Totals[ledger.Succeeded] != ends {
				t.Errorf("%s: got %v, want %d", name, reading.Ledger.Totals, ends)
			}
		}
		runSix := func(path string) {
			for range 6 {
				log.Accept("ann", 1).Run().Succeed()
			}
			testenv.WriteFile(t, path, log.String(), 0o644)
		}
		runSix(path)
		expect(6)
		if err := os.Rename(path, path+".away"); err != nil {
			t.Fatal(err)
		}
		expect(6)
		runSix(path + ".away")
		if err := comeBack(path+".away", path); err != nil {
			t.Fatal(err)
		}
		expect(12)
	}
}
