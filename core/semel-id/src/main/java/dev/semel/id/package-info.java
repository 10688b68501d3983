/**
 * IDs that cannot collide: {@link dev.semel.id.Snowflake} for 64-bit IDs in time order, {@link dev.semel.id.Uuids} for
 * IDs that need no coordination, and {@link dev.semel.id.Sequence} for small numbers from one counter.
 */
@NullMarked
package dev.semel.id;

import org.jspecify.annotations.NullMarked;
