/** H2. */
@NullMarked
package dev.semel.jdbc.internal.dialect.h2;

import org.jspecify.annotations.NullMarked;
