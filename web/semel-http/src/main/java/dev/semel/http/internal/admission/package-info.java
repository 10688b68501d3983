/** Decides whether a request is protected, and turns it into a call. */
@NullMarked
package dev.semel.http.internal.admission;

import org.jspecify.annotations.NullMarked;
