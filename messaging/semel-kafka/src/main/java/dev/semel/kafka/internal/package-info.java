/** The client settings and message IDs that producers and consumers share. */
@NullMarked
package dev.semel.kafka.internal;

import org.jspecify.annotations.NullMarked;
