<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.semel</groupId>
    <artifactId>semel-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>semel-check</artifactId>
  <description>Tests any HTTP API's idempotency from outside.</description>
</project>
