/** Accepts durable work, and finishes it on any node. */
@NullMarked
package dev.semel.internal.durable;

import org.jspecify.annotations.NullMarked;
