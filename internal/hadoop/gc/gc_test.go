package gc

import (
	"testing"
	"time"
)

func TestTheShareIsOfTheLastWindow(t *testing.T) {
	for name, test := range map[string]struct {
		totals []float64 // every 10 s
		want   float64
	}{
		"one sample":           {[]float64{50}, 0},
		"less than a window":   {[]float64{0, 5}, 0.5},
		"an old pause":         {[]float64{0, 10, 10, 10}, 0},
		"a recent one":         {[]float64{0, 0, 0, 10}, 0.5},
		"another JVM":          {[]float64{100, 110, 1, 2}, 0.1},
		"figures from a cache": {[]float64{0, 15}, 1},
	} {
		var samples Samples
		for i, total := range test.totals {
			samples = samples.With(Sample{time.Unix(int64(10*i), 0), total}, 20*time.Second)
		}
		if got := samples.Share(); got != test.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
