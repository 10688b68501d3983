/** {@code semel check}. */
@NullMarked
package dev.semel.cli.check;

import org.jspecify.annotations.NullMarked;
