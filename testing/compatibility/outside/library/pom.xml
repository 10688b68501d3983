<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>com.example</groupId>
  <artifactId>library</artifactId>
  <version>1</version>
  <description>A user's project on Semel's libraries. scripts/outside builds it, and gives semel.version.</description>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.semel</groupId>
        <artifactId>semel-bom</artifactId>
        <version>${semel.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>dev.semel</groupId>
      <artifactId>semel-jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.semel</groupId>
      <artifactId>semel-redis</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.semel</groupId>
      <artifactId>semel-id</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.semel</groupId>
      <artifactId>semel-http</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.semel</groupId>
      <artifactId>semel-kafka</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.semel</groupId>
      <artifactId>semel-micrometer</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.semel</groupId>
      <artifactId>semel-gateway</artifactId>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
      <version>3.54.1.0</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
      </plugin>
    </plugins>
  </build>
</project>
