<?xml version="1.0" encoding="UTF-8"?>
<!-- Names the jars of the real cluster. Nothing is built from it: Maven only fetches them. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>kafkasim</groupId>
  <artifactId>conformance</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <properties>
    <!-- The driver passes the versions that it pins for a scenario's release. -->
    <kafka.version>4.3.2</kafka.version>
    <scala.version>2.13</scala.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_${scala.version}</artifactId>
      <version>${kafka.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-tools</artifactId>
      <version>${kafka.version}</version>
    </dependency>
    <!-- One logger for every release, whichever its own distribution ships. -->
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>1.7.36</version>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>legacy</id>
      <activation>
        <property><name>scala.version</name><value>2.12</value></property>
      </activation>
      <dependencies>
        <!-- Kafka 0.10.2 takes its Base64 from here, which left the JDK in 11. -->
        <dependency>
          <groupId>javax.xml.bind</groupId>
          <artifactId>jaxb-api</artifactId>
          <version>2.3.0</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
