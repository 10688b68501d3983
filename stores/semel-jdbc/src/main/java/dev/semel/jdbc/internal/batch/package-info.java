/** Queues the store's requests, and sends them to the database in batches. */
@NullMarked
package dev.semel.jdbc.internal.batch;

import org.jspecify.annotations.NullMarked;
