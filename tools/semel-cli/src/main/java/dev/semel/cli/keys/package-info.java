/** {@code semel keys}: the records in a store, for the people who run it. */
@NullMarked
package dev.semel.cli.keys;

import org.jspecify.annotations.NullMarked;
