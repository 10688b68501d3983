/** Requests, responses, bodies and their memory budget, and problem responses, free of any server's types. */
@NullMarked
package dev.semel.http.internal.message;

import org.jspecify.annotations.NullMarked;
