/** A small HTTP/1.1 client that can hold back bytes and hang up, and never resends. */
@NullMarked
package dev.semel.check.internal.http;

import org.jspecify.annotations.NullMarked;
