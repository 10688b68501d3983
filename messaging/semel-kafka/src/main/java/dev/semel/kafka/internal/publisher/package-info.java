/** Sends the outbox's messages to Kafka, in order for each key. */
@NullMarked
package dev.semel.kafka.internal.publisher;

import org.jspecify.annotations.NullMarked;
