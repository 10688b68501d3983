/** What the consumer shares with Spring's listeners. Not for applications. */
@NullMarked
package dev.semel.kafka.internal;

import org.jspecify.annotations.NullMarked;
