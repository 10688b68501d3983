<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.semel</groupId>
  <artifactId>japicmp-class-path</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <description>Fetches japicmp for scripts/compat. No part of the build.</description>

  <dependencies>
    <dependency>
      <groupId>com.github.siom79.japicmp</groupId>
      <artifactId>japicmp</artifactId>
      <version>0.27.0</version>
    </dependency>
  </dependencies>
</project>
