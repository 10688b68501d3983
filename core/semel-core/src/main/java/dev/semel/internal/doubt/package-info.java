/** Resolves records that are in doubt, by a resolver or by a person. */
@NullMarked
package dev.semel.internal.doubt;

import org.jspecify.annotations.NullMarked;
