/** Stores results and rejections, and reads them back for a replay. */
@NullMarked
package dev.semel.internal.codec;

import org.jspecify.annotations.NullMarked;
