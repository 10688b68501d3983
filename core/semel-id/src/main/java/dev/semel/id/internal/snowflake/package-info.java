/** The worker slots, reservations and ticks behind a Snowflake generator. */
@NullMarked
package dev.semel.id.internal.snowflake;

import org.jspecify.annotations.NullMarked;
