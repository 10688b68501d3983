/** What the filter shares with the Spring starter. Not for applications. */
@NullMarked
package dev.semel.servlet.internal;

import org.jspecify.annotations.NullMarked;
