// Command generate writes the Grafana boards into the current directory.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
)

func main() {
	for _, b := range boards() {
		data, err := b.render()
		if err == nil {
			err = os.WriteFile(b.uid+".json", data, 0o644)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

func boards() []board {
	return []board{fleetBoard(), nodeBoard(), resourceManagerBoard(), historyBoard()}
}

func (b board) render() ([]byte, error) {
	model, err := b.build()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.uid, err)
	}
	data, err := json.MarshalIndent(model, "", "  ")
	return append(data, '\n'), err
}
