<?xml version="1.0" encoding="UTF-8"?>
<!-- Describes the AAR that `cargo xtask dist aar` makes from ../kotlin. It takes Android's JNA and OkHttp. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>tavernkit</groupId>
  <artifactId>tavern-kit-android</artifactId>
  <version>0.1.0</version>
  <packaging>aar</packaging>

  <dependencies>
    <dependency>
      <groupId>org.jetbrains.kotlinx</groupId>
      <artifactId>kotlinx-coroutines-android</artifactId>
      <version>1.11.0</version>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.kotlinx</groupId>
      <artifactId>kotlinx-serialization-json</artifactId>
      <version>1.13.0</version>
    </dependency>
    <dependency>
      <groupId>com.squareup.okhttp3</groupId>
      <artifactId>okhttp</artifactId>
      <version>5.5.1</version>
    </dependency>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
      <version>5.19.1</version>
      <type>aar</type>
    </dependency>
  </dependencies>
</project>
