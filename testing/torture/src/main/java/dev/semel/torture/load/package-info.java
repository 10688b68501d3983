/** The world around the nodes: the clients that send orders, and the bank that the nodes call. */
@NullMarked
package dev.semel.torture.load;

import org.jspecify.annotations.NullMarked;
