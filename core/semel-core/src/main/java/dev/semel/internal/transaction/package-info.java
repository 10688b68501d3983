/** Runs work under the transactional guarantee. */
@NullMarked
package dev.semel.internal.transaction;

import org.jspecify.annotations.NullMarked;
