<?xml version="1.0" encoding="UTF-8"?>
<!-- Run by `cargo xtask bench kotlin`. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>tavernkit</groupId>
  <artifactId>bench</artifactId>
  <version>0</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <kotlin.version>2.4.21</kotlin.version>
    <kotlin.compiler.daemon>false</kotlin.compiler.daemon>
    <tavern.repository>file:${project.basedir}/../../dist/maven</tavern.repository>
  </properties>

  <repositories>
    <repository>
      <id>tavern-kit</id>
      <url>${tavern.repository}</url>
    </repository>
  </repositories>

  <dependencies>
    <dependency>
      <groupId>tavernkit</groupId>
      <artifactId>tavern-kit</artifactId>
      <version>0.1.0</version>
    </dependency>
    <dependency>
      <groupId>com.squareup.okhttp3</groupId>
      <artifactId>okhttp-sse</artifactId>
      <version>5.5.1</version>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>src</sourceDirectory>
    <plugins>
      <plugin>
        <groupId>org.jetbrains.kotlin</groupId>
        <artifactId>kotlin-maven-plugin</artifactId>
        <version>${kotlin.version}</version>
        <extensions>true</extensions>
        <configuration>
          <compilerPlugins>
            <plugin>kotlinx-serialization</plugin>
          </compilerPlugins>
        </configuration>
        <dependencies>
          <dependency>
            <groupId>org.jetbrains.kotlin</groupId>
            <artifactId>kotlin-maven-serialization</artifactId>
            <version>${kotlin.version}</version>
          </dependency>
        </dependencies>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.7.0</version>
        <configuration>
          <executable>java</executable>
          <commandlineArgs>-Xms256m -Xmx256m -XX:+AlwaysPreTouch -classpath %classpath BenchKt</commandlineArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
