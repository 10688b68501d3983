/** Records that commit together with the application's own writes. */
@NullMarked
package dev.semel.jdbc.internal.transaction;

import org.jspecify.annotations.NullMarked;
