package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"yarn_health_exporter/internal/hadoop/conf"
	"yarn_health_exporter/internal/testenv"
)

func TestADeletedSiteFileIsAnError(t *testing.T) {
	for deleted, named := range map[string]string{coreSite: coreSite, yarnSite: yarnSite, "": yarnSite} {
		source := worker(t, KeyLocalDirs+"=/a")
		source.WorkDir = "/work"
		testenv.WriteSite(t, filepath.Join(source.Dir, coreSite))
		_, before := LoadNode(source)
		if !slices.Equal(before.SiteFiles, []string{coreSite, yarnSite}) {
			t.Fatalf("found %v", before.SiteFiles)
		}
		source.MustExist = before.SiteFiles
		mustLoad(t, source)

		if err := os.RemoveAll(filepath.Join(source.Dir, deleted)); err != nil {
			t.Fatal(err)
		}
		node, nodeStatus := LoadNode(source)
		cluster, clusterStatus := LoadCluster(ClusterSource{Source: source.Source})
		if node != nil || cluster != nil {
			t.Errorf("without %q there are settings: %v, %v", deleted, node, cluster)
		}
		for _, err := range []*conf.Error{nodeStatus.Err, clusterStatus.Err} {
			if err == nil || err.Cause != conf.Missing || filepath.Base(err.Source.File) != named || !strings.Contains(err.Error(), "last good configuration stays") {
				t.Errorf("without %q: got %v", deleted, err)
			}
		}
	}
}

func TestClusterDoesNotGuessItsResourceManager(t *testing.T) {
	source := Source{Dir: t.TempDir()}
	testenv.WriteSite(t, filepath.Join(source.Dir, coreSite))
	if cluster, status := LoadCluster(ClusterSource{Source: source}); cluster != nil || status.Err.Cause != conf.Missing {
		t.Errorf("core-site.xml alone gave %v, %v", cluster, status.Err)
	}
	if _, status := LoadCluster(ClusterSource{Source: source, ResourceManagers: []ResourceManager{{"rm", "http://a:1"}}}); status.Err != nil {
		t.Errorf("with --resourcemanager.url: %v", status.Err)
	}
	source.Overrides = []conf.Property{{Key: keyRMHostName, Value: "a"}}
	if _, status := LoadCluster(ClusterSource{Source: source}); status.Err != nil || !slices.Equal(status.SiteFiles, []string{coreSite}) {
		t.Errorf("with --hadoop.property: %+v", status)
	}
}
