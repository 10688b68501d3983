/** Translates a container's requests and responses, and hides the differences between containers. */
@NullMarked
package dev.semel.servlet.internal.container;

import org.jspecify.annotations.NullMarked;
