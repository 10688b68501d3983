/** The generator of version 7 UUIDs. */
@NullMarked
package dev.semel.id.internal.uuid;

import org.jspecify.annotations.NullMarked;
