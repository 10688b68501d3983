/** Auto-configuration and {@code @Idempotent}, for Spring Boot 3.5 and 4. */
module dev.semel.spring {
    requires transitive dev.semel;
    requires transitive dev.semel.id;
    requires transitive dev.semel.jdbc;
    requires transitive com.fasterxml.jackson.annotation;
    requires transitive spring.core;
    requires dev.semel.http;
    requires com.fasterxml.jackson.databind;
    requires micrometer.observation;
    requires org.slf4j;
    requires spring.aop;
    requires spring.beans;
    requires spring.boot;
    requires spring.boot.autoconfigure;
    requires spring.context;
    requires spring.expression;

    // Each of these is used only where the application has it.
    requires static transitive dev.semel.servlet;
    requires static transitive spring.web;
    requires static com.google.protobuf;
    requires static dev.semel.kafka;
    requires static dev.semel.micrometer;
    requires static dev.semel.redis;
    requires static jakarta.persistence;
    requires static micrometer.core;
    requires static org.apache.avro;
    requires static org.hibernate.orm.core;
    requires static org.mybatis;
    requires static org.mybatis.spring;
    requires static spring.boot.actuator;
    requires static spring.boot.health;
    requires static spring.data.redis;
    requires static spring.jdbc;
    requires static spring.kafka;
    requires static spring.messaging;
    requires static spring.orm;
    requires static spring.security.core;
    requires static spring.tx;
    requires static spring.webmvc;
    requires static thymeleaf;
    requires static tools.jackson.databind;

    exports dev.semel.spring;

    opens dev.semel.spring.internal.advice;
    opens dev.semel.spring.internal.boot;
    opens dev.semel.spring.internal.kafka;
    opens dev.semel.spring.internal.method;
    opens dev.semel.spring.internal.result;
    opens dev.semel.spring.internal.web;
}
