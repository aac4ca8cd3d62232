package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/alecthomas/kingpin/v2"
	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/fleet"
)

// workerFlags are those of cluster --once --workers.
type workerFlags struct {
	enabled            bool
	configFile, scheme string
}

func (f *workerFlags) add(cmd *kingpin.CmdClause) {
	cmd.Flag("workers", "With --once, also ask each worker's exporter, on --sd.node-port. Exits 2 if one is unhealthy or not ready.").BoolVar(&f.enabled)
	cmd.Flag("workers.http-config", "File with basic_auth and tls_config for the workers' exporters, as in a Prometheus scrape config.").
		PlaceHolder("FILE").StringVar(&f.configFile)
	cmd.Flag("workers.scheme", "http or https. Default: https if that file has a tls_config.").PlaceHolder("SCHEME").EnumVar(&f.scheme, "http", "https")
}

// client is nil without --workers.
func (f *workerFlags) client(once bool, port uint16) (*fleet.Client, error) {
	if !f.enabled {
		return nil, nil
	} else if !once {
		return nil, errors.New("--workers needs --once")
	}
	client, err := fleet.NewClient(f.configFile, f.scheme, port)
	if err != nil {
		return nil, fmt.Errorf("--workers.http-config %s: %w", f.configFile, err)
	}
	return client, nil
}

// showProgress keeps one line up to date on a terminal, and takes it away at the end.
func showProgress(done, total int) {
	if _, err := unix.IoctlGetTermios(int(os.Stderr.Fd()), unix.TCGETS); err != nil {
		return
	}
	if fmt.Fprint(os.Stderr, "\r\x1b[K"); done < total {
		fmt.Fprintf(os.Stderr, "Asked %d of %d workers", done, total)
	}
}
