package main

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-java/pkg/codegen/java"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
)

const pomFormat = `<!-- Written by ` + tool + `. Do not edit. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>%s</groupId>
  <artifactId>%s</artifactId>
  <version>%s</version>
  <properties>
    <maven.compiler.source>11</maven.compiler.source>
    <maven.compiler.target>11</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  <dependencies>
%s  </dependencies>
</project>
`

const dependencyFormat = `    <dependency>
      <groupId>%s</groupId>
      <artifactId>%s</artifactId>
      <version>%s</version>
    </dependency>
`

// generateJava makes a Maven project, in place of the Gradle one with which Pulumi publishes its own packages.
func generateJava(pkg *schema.Package) (files, error) {
	const withoutGradle, legacyBuildFiles = true, false
	generated, err := java.GeneratePackage(tool, pkg, nil, nil, withoutGradle, legacyBuildFiles)
	if err != nil {
		return nil, err
	}
	info := pkg.Language["java"].(*java.PackageInfo).WithDefaultDependencies()
	generated["pom.xml"] = pom(pkg, info)
	generated[".gitignore"] = []byte("target/\n")

	resources := path.Join("src/main/resources", strings.ReplaceAll(info.BasePackage, ".", "/"), pkg.Name)
	needs := plugin.PulumiPluginJSON{Resource: true, Name: pkg.Name, Version: pkg.Version.String(), Server: pkg.PluginDownloadURL}
	generated[resources+"/plugin.json"], err = needs.JSON()
	return generated, err
}

func pom(pkg *schema.Package, info java.PackageInfo) []byte {
	var dependencies strings.Builder
	for _, coordinates := range slices.Sorted(maps.Keys(info.Dependencies)) {
		group, artifact, _ := strings.Cut(coordinates, ":")
		fmt.Fprintf(&dependencies, dependencyFormat, group, artifact, info.Dependencies[coordinates])
	}
	return fmt.Appendf(nil, pomFormat, info.BasePackage, pkg.Name, pkg.Version, &dependencies)
}
