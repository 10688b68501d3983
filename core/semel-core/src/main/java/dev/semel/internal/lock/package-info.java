/** The leases behind named locks. */
@NullMarked
package dev.semel.internal.lock;

import org.jspecify.annotations.NullMarked;
