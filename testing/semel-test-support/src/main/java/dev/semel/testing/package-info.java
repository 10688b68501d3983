/** Real servers and real processes for this project's own tests. */
@NullMarked
package dev.semel.testing;

import org.jspecify.annotations.NullMarked;
