/** Buffers the bodies of a protected request and of its response. */
@NullMarked
package dev.semel.servlet.internal.buffer;

import org.jspecify.annotations.NullMarked;
