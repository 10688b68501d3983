/** The counter and the segments behind a sequence. */
@NullMarked
package dev.semel.id.internal.sequence;

import org.jspecify.annotations.NullMarked;
