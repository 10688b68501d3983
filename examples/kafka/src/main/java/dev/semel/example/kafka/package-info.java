/** Orders go through an outbox, a broker and an inbox, and are billed once. */
@NullMarked
package dev.semel.example.kafka;

import org.jspecify.annotations.NullMarked;
