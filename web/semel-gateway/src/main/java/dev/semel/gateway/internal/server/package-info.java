/** The listening server: its threads, its client connections and its shutdown. */
@NullMarked
package dev.semel.gateway.internal.server;

import org.jspecify.annotations.NullMarked;
