/** {@code semel id}: issues and decodes IDs. */
@NullMarked
package dev.semel.cli.id;

import org.jspecify.annotations.NullMarked;
