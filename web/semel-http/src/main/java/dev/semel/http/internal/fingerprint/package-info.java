/** Decides whether two requests are the same. */
@NullMarked
package dev.semel.http.internal.fingerprint;

import org.jspecify.annotations.NullMarked;
