/** A producer that stamps message IDs, Kafka as the outbox's publisher, and a consumer that feeds an inbox. */
@NullMarked
package dev.semel.kafka;

import org.jspecify.annotations.NullMarked;
