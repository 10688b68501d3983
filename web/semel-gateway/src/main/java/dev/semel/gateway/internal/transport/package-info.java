/** Sockets, event loops and upstream connections, with no knowledge of keys or records. */
@NullMarked
package dev.semel.gateway.internal.transport;

import org.jspecify.annotations.NullMarked;
