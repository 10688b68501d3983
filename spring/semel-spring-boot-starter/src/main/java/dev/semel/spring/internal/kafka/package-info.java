/** What Kafka listeners and the outbox need of Spring. */
@NullMarked
package dev.semel.spring.internal.kafka;

import org.jspecify.annotations.NullMarked;
