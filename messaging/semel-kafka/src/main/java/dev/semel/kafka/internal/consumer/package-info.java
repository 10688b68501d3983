/** Polls Kafka for an inbox: retries, dead letters, offsets and stalled partitions. */
@NullMarked
package dev.semel.kafka.internal.consumer;

import org.jspecify.annotations.NullMarked;
