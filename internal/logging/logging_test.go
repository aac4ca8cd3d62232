package logging

import (
	"bufio"
	"io"
	"log/slog"
	"strings"
	"testing"
)

func TestAStuckReaderCostsLinesAndNoTime(t *testing.T) {
	reader, writer := io.Pipe()
	defer reader.Close()
	queue := NewQueue(writer)
	logger := queue.Logger("logfmt", slog.LevelInfo)
	const lines = maxWaitingLines + 100
	for range lines {
		logger.Info("line")
	}
	dropped := int(queue.Dropped())
	if dropped != 99 && dropped != 100 { // one line may already be in the write that is stuck
		t.Fatalf("%d lines were dropped", dropped)
	}
	output := bufio.NewScanner(reader)
	for range lines - dropped {
		output.Scan()
	}
	if logger.Info("again"); !output.Scan() || !strings.Contains(output.Text(), "msg=again") {
		t.Errorf("after the lines that were kept came %q", output.Text())
	}
}

func TestControlCharactersAreEscapedInBothFormats(t *testing.T) {
	for _, format := range []string{"logfmt", "json"} {
		reader, writer := io.Pipe()
		NewQueue(writer).Logger(format, slog.LevelInfo).Info("line", "path", "\x1b[2J\u009b2J\n")
		if line, _ := bufio.NewReader(reader).ReadString('\n'); !strings.Contains(line, `\u001b[2J\u009b2J\n`) {
			t.Errorf("%s: got %q", format, line)
		}
	}
}
