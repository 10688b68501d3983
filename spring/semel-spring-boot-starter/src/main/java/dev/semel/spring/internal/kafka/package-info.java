/** Guards the containers of Kafka listeners, so that they neither lose nor skip a record. */
@NullMarked
package dev.semel.spring.internal.kafka;

import org.jspecify.annotations.NullMarked;
