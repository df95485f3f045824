//go:build examples

package examples

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func TestJavaDeploysThroughItsLanguageHost(t *testing.T) {
	t.Parallel()
	s, release := stackWithoutPlugin(t, program{project: "java"})
	s.installMavenProject()
	_, subnet := s.addNetwork()
	s.config("subnetId", subnet)
	s.cloud.AddBackend(simulator.Backend{Selector: "role=web", Port: 80})

	s.assertNoWarning(s.apply("up"))

	assert.Equal(t, 1, release.Downloads())
	s.assertOneProvider()
	lb, servers := s.loadBalancer(), s.cloud.Servers()
	assert.Equal(t, []string{"tcp 80->80"}, services(lb))
	require.Len(t, servers, 2)
	assert.ElementsMatch(t, []int64{servers[0].ID, servers[1].ID}, targetServers(lb.Targets))
	addresses := map[string]any{}
	for _, server := range servers {
		addresses[server.Name] = server.PrivateNet[0].IP
	}
	assert.Equal(t, map[string]any{"ipv4": lb.PublicNet.IPv4.IP, "nodeIps": addresses}, s.outputs())
	assert.Empty(t, s.preview(), "the preview after the update")

	s.destroy()
	assert.Empty(t, s.cloud.Servers())
}

// installMavenProject puts the Java example in the stack's folder, and fetches all that Maven needs to run it offline.
// The SDK goes into a Maven repository under bin/, so that the developer's stays as it is.
func (s *stack) installMavenProject() {
	s.t.Helper()
	require.NoError(s.t, os.CopyFS(filepath.Join(s.Dir(), "src"), os.DirFS(copied("examples/java/src"))))
	require.NoError(s.t, copyFile(copied("examples/java/pom.xml"), filepath.Join(s.Dir(), "pom.xml")))

	local, err := filepath.Abs(binDir + "/maven")
	require.NoError(s.t, err)
	// These runs are too short to gain from the optimising compiler.
	options := "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dmaven.repo.local=" + local
	online := append(os.Environ(), "MAVEN_OPTS="+os.Getenv("MAVEN_OPTS")+" "+options)
	for _, command := range [][]string{
		{"mvn", "--batch-mode", "--quiet", "--file", copied("sdk/java/pom.xml"), "install"},
		// The language host runs this to list the plugins that a program needs.
		{"mvn", "--batch-mode", "--quiet", "compile", "exec:java", "-DmainClass=com.pulumi.bootstrap.internal.Main", "-DmainArgs=packages"},
	} {
		_, err := output(s.Dir(), online, command...)
		require.NoError(s.t, err)
	}

	s.Setenv("MAVEN_OPTS", options)
	if home, set := os.LookupEnv("JAVA_HOME"); set {
		s.Setenv("JAVA_HOME", home)
	}
	// Maven ignores the sandbox's proxy.
	require.NoError(s.t, os.Mkdir(filepath.Join(s.Dir(), ".mvn"), 0o700))
	require.NoError(s.t, os.WriteFile(filepath.Join(s.Dir(), ".mvn", "maven.config"), []byte("--offline\n"), 0o600))
}
