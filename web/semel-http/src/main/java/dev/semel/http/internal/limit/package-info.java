/** Limits the memory that requests can use. */
@NullMarked
package dev.semel.http.internal.limit;

import org.jspecify.annotations.NullMarked;
