/** Limits the memory and the log lines that requests can cause. */
@NullMarked
package dev.semel.http.internal.limit;

import org.jspecify.annotations.NullMarked;
