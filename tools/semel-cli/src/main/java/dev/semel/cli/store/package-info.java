/** Store URLs, and {@code semel schema}. */
@NullMarked
package dev.semel.cli.store;

import org.jspecify.annotations.NullMarked;
