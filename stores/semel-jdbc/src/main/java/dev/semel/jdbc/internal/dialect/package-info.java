/** What differs between databases. Start at {@code SqlDialect}; each subpackage implements it. */
@NullMarked
package dev.semel.jdbc.internal.dialect;

import org.jspecify.annotations.NullMarked;
